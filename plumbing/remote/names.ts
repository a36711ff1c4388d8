/** How workers and their keys are named to people. */
export const WORKER_NAME = /^[A-Za-z0-9][\w.-]{0,79}$/;

/** Enough of a key's id for a person to tell keys apart. */
export function shortKeyId(keyId: string): string {
  return keyId.slice(0, 12);
}
