import { cString, libc, O_CLOEXEC, O_NOFOLLOW, O_NONBLOCK } from "./libc.ts";

const F_SETSIG = 10;
const F_SETLEASE = 1024;
const [F_WRLCK, F_UNLCK] = [1, 2];
/** Ignored by default, whereas the SIGIO that a broken lease sends would end the process. */
const SIGURG = 23;

/** The result of `use` on a file or folder opened for reading. Undefined if it cannot be opened. */
export function whileOpen<Result>(path: string, use: (descriptor: number) => Result): Result | undefined {
  const descriptor = libc()!.open(cString(path), O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (descriptor < 0) return undefined;
  try {
    return use(descriptor);
  } finally {
    libc()!.close(descriptor);
  }
}

/**
 * The kernel grants a write lease only if nobody else has the file open or mapped, and only to the file's owner.
 * The lease is given back at once.
 */
export function mayBeOpenElsewhere(descriptor: number): boolean {
  const { fcntl } = libc()!;
  if (fcntl(descriptor, F_SETSIG, SIGURG) !== 0 || fcntl(descriptor, F_SETLEASE, F_WRLCK) !== 0) return true;
  fcntl(descriptor, F_SETLEASE, F_UNLCK);
  return false;
}
