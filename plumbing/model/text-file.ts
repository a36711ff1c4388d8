import { decodeExactly } from "../cli/text.ts";

/** A larger file is data, which nobody reads by the line. */
export const LARGEST_TEXT_FILE = 16 << 20;

/** Undefined for bytes that are not UTF-8 text. */
export function textOf(bytes: Uint8Array): string | undefined {
  return bytes.includes(0) ? undefined : decodeExactly(bytes)?.replace(/^\ufeff/, "");
}

export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}
