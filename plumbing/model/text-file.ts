import { decodeExactly } from "../base/text.ts";

/** A larger file is data, which nobody reads by the line. */
export const LARGEST_TEXT_FILE = 16 << 20;

/** Undefined for bytes that are not UTF-8 text. */
export function textOf(bytes: Uint8Array): string | undefined {
  return bytes.includes(0) ? undefined : decodeExactly(bytes)?.replace(/^\ufeff/, "");
}

export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** New text for a file, with the byte-order mark and line ends of the old. A model is shown neither. */
export function savedLike(old: Uint8Array, text: string): string {
  const before = decodeExactly(old) ?? "";
  const isCrlf = before.includes("\r\n") && !/(?<!\r)\n/.test(before);
  const mark = before.startsWith("\ufeff") && !text.startsWith("\ufeff") ? "\ufeff" : "";
  return mark + (isCrlf ? text.replace(/\r?\n/g, "\r\n") : text);
}
