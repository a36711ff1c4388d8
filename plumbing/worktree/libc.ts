import { encode } from "../cli/text.ts";

const SYMBOLS = {
  open: { parameters: ["buffer", "i32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
  getdents64: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  statx: { parameters: ["i32", "buffer", "i32", "u32", "buffer"], result: "i32" },
  fstatfs: { parameters: ["i32", "buffer"], result: "i32" },
  renameat2: { parameters: ["i32", "buffer", "i32", "buffer", "u32"], result: "i32" },
  lgetxattr: { parameters: ["buffer", "buffer", "buffer", "u32"], result: "i32" },
  fcntl: { parameters: ["i32", "i32", "i32"], result: "i32" },
  mknod: { parameters: ["buffer", "u32", "u64"], result: "i32", optional: true },
} as const;

export type Libc = Deno.DynamicLibrary<typeof SYMBOLS>["symbols"];

export const AT_FDCWD = -100;
export const O_CLOEXEC = 0o2000000;
export const O_NONBLOCK = 0o4000;
export const O_DIRECTORY = Deno.build.arch === "aarch64" ? 0o40000 : 0o200000;
export const O_NOFOLLOW = O_DIRECTORY << 1;

let library: { readonly symbols?: Libc } | undefined;

/** The system calls that Deno does not expose, or undefined off Linux. */
export function libc(): Libc | undefined {
  try {
    library ??= Deno.build.os === "linux" ? Deno.dlopen("libc.so.6", SYMBOLS) : {};
  } catch {
    library = {};
  }
  return library.symbols;
}

export function cString(text: string): Uint8Array<ArrayBuffer> {
  return encode(`${text}\0`);
}
