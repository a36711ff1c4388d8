import { decodeExactly } from "../base/text.ts";
import { cString, O_CLOEXEC, O_NONBLOCK } from "./libc.ts";

/** From inotify(7). */
export const IN = {
  modify: 0x2,
  attrib: 0x4,
  closeWrite: 0x8,
  closeNoWrite: 0x10,
  open: 0x20,
  movedFrom: 0x40,
  movedTo: 0x80,
  create: 0x100,
  delete: 0x200,
  deleteSelf: 0x400,
  moveSelf: 0x800,
  unmount: 0x2000,
  overflow: 0x4000,
  ignored: 0x8000,
  onlyFolder: 0x1000000,
  dontFollow: 0x2000000,
} as const;

const SYMBOLS = {
  inotify_init1: { parameters: ["i32"], result: "i32" },
  inotify_add_watch: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  inotify_rm_watch: { parameters: ["i32", "i32"], result: "i32" },
  eventfd: { parameters: ["u32", "i32"], result: "i32" },
  eventfd_write: { parameters: ["i32", "u64"], result: "i32" },
  read: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  poll: { parameters: ["buffer", "u32", "i32"], result: "i32", nonblocking: true },
  close: { parameters: ["i32"], result: "i32" },
  __errno_location: { parameters: [], result: "pointer" },
} as const;

const EVENT_WORDS = 4;
/** Enough for a full queue, and an end to a flood that goes on. */
const MOST_READS = 64;
const POLLIN = 1;
const ENOSPC = 28;

let library: Deno.DynamicLibrary<typeof SYMBOLS> | undefined;

/** `name` gives the entry that the event is about, or undefined if that is the watched thing itself or is not UTF-8. */
export type EventListener = (descriptor: number, mask: number, name: () => string | undefined) => void;

/** One inotify queue. `Deno.watchFs` will not do, because it hides an overflow. */
export class Inotify implements AsyncDisposable {
  readonly #system = (library ??= Deno.dlopen("libc.so.6", SYMBOLS)).symbols;
  readonly #errno = new Deno.UnsafePointerView(this.#system.__errno_location()!);
  readonly #queue = this.#system.inotify_init1(O_CLOEXEC | O_NONBLOCK);
  readonly #wakeUp: number;
  readonly #words = new Int32Array(1 << 15);
  #waiting?: Promise<unknown>;
  #isClosed = false;

  constructor() {
    if (this.#queue < 0) throw new Error("this user has no inotify instance left (fs.inotify.max_user_instances)");
    this.#wakeUp = this.#system.eventfd(0, O_CLOEXEC);
  }

  /** The watch's descriptor, which is the same for every path to one inode. "full" if the user has no watch left. */
  add(path: string, mask: number): number | "full" | undefined {
    const descriptor = this.#system.inotify_add_watch(this.#queue, cString(path), mask | IN.dontFollow);
    if (descriptor >= 0) return descriptor;
    return this.#errno.getInt32() === ENOSPC ? "full" : undefined;
  }

  remove(descriptor: number): void {
    this.#system.inotify_rm_watch(this.#queue, descriptor);
  }

  /** Hands over the queued events. */
  drain(listener: EventListener): void {
    const words = this.#words;
    let at = 0;
    function name(): string | undefined {
      const padded = new Uint8Array(words.buffer, (at + EVENT_WORDS) * 4, words[at + 3]);
      return padded.length > 0 ? decodeExactly(padded.subarray(0, padded.indexOf(0))) : undefined;
    }

    for (let reads = 0; reads < MOST_READS && !this.#isClosed; reads++) {
      const size = this.#system.read(this.#queue, words, words.byteLength);
      if (size <= 0) return;
      for (at = 0; at * 4 < size; at += EVENT_WORDS + words[at + 3] / 4) listener(words[at], words[at + 1], name);
    }
  }

  /** Waits for an event, at no cost. False once the queue is closed. */
  async wait(): Promise<boolean> {
    if (this.#isClosed) return false;
    const wanted = new Int32Array([this.#queue, POLLIN, this.#wakeUp, POLLIN]);
    await (this.#waiting = this.#system.poll(wanted, 2, -1));
    return !this.#isClosed;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosed = true;
    this.#system.eventfd_write(this.#wakeUp, 1n);
    await this.#waiting;
    for (const descriptor of [this.#queue, this.#wakeUp]) this.#system.close(descriptor);
  }
}
