import { asRefusal } from "../../../plumbing/base/failure.ts";

export const PARTS = ["sandbox", "overlay", "toolchains", "store", "key", "hosts", "ollama"] as const;
export type Part = typeof PARTS[number];

/** `absent` is something optional that is not there. Only `broken` keeps gil from its main job. */
export type Health = "ok" | "absent" | "warning" | "broken";

export interface Finding {
  readonly part: Part;
  /** The part, or one toolchain or host. */
  readonly name: string;
  readonly status: Health;
  readonly detail: string;
  readonly remedy: string | null;
}

export function finding(part: Part, status: Health, detail: string, remedy: string | null = null): Finding {
  return { part, name: part, status, detail, remedy };
}

/** A refusal already has a cause and a remedy. */
export function failure(part: Part, status: Health, error: unknown): Finding {
  const { message, hint } = asRefusal(error);
  return finding(part, status, message, hint);
}
