import { namesIn } from "../../base/files.ts";
import { encode } from "../../base/text.ts";
import { cString, libc } from "../../system/libc.ts";

const SYMBOLS = {
  close_range: { parameters: ["u32", "u32", "i32"], result: "i32", optional: true },
  memfd_create: { parameters: ["buffer", "u32"], result: "i32" },
  pwrite: { parameters: ["i32", "buffer", "u32", "i64"], result: "i32" },
} as const;

const FIRST_EXTRA = 3;
const LAST = 2 ** 32 - 1;
const F_SETFD = 2;
const FD_CLOEXEC = 1;
const MFD_CLOEXEC = 1;
const CLOSE_RANGE_CLOEXEC = 4;

let library: Deno.DynamicLibrary<typeof SYMBOLS> | undefined;

function system(): Deno.DynamicLibrary<typeof SYMBOLS>["symbols"] {
  return (library ??= Deno.dlopen("libc.so.6", SYMBOLS)).symbols;
}

/** A descriptor that gil inherited, such as a lock or a socket, would otherwise reach the command. */
function sealDescriptors(): void {
  if (system().close_range?.(FIRST_EXTRA, LAST, CLOSE_RANGE_CLOEXEC) === 0) return;
  // Linux before 5.11.
  for (const descriptor of namesIn("/proc/self/fd").map(Number)) {
    if (descriptor >= FIRST_EXTRA) libc()!.fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  }
}

/** Files in memory for one child to inherit, since `Deno.Command` can give it only the standard three. */
export class InheritedFiles implements Disposable {
  readonly #descriptors: number[] = [];

  /** Returns the descriptor's number, which is the same in the child. */
  add(text: string): string {
    const descriptor = system().memfd_create(cString("gil"), MFD_CLOEXEC);
    if (descriptor >= 0) this.#descriptors.push(descriptor);
    this.write(String(descriptor), text);
    return String(descriptor);
  }

  /** Writes over the beginning of one of them. */
  write(descriptor: string, text: string): void {
    const bytes = encode(text);
    if (system().pwrite(Number(descriptor), bytes, bytes.length, 0n) !== bytes.length) {
      throw new Deno.errors.Busy("No more files can be opened for the sandbox");
    }
  }

  /** What the child has written to one of them. */
  read(descriptor: string): string {
    return Deno.readTextFileSync(`/proc/self/fd/${descriptor}`);
  }

  /** The child that `spawn` starts gets these descriptors and no others, and no later child gets them. */
  passTo<Child>(spawn: () => Child): Child {
    if (Deno.build.os !== "linux") return spawn();
    // Threads share their descriptors, so a program that runs gil in several would seal one's files or pass them to another.
    using turn = Deno.openSync("/proc/self");
    turn.lockSync(true);
    sealDescriptors();
    for (const descriptor of this.#descriptors) libc()!.fcntl(descriptor, F_SETFD, 0);
    try {
      return spawn();
    } finally {
      sealDescriptors();
    }
  }

  [Symbol.dispose](): void {
    for (const descriptor of this.#descriptors.splice(0)) libc()!.close(descriptor);
  }
}
