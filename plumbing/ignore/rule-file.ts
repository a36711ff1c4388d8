import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { MIB } from "../base/input.ts";

const LARGEST_RULE_FILE = MIB;

export const RULE_FILES: readonly string[] = [".gitignore", ".gilignore"];

/** A byte-order mark names the encoding. git would take what PowerShell writes for no rule at all, and let secrets by. */
export function ruleText(bytes: Uint8Array): string {
  const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8").decode(bytes);
  // Beside line feeds, a carriage return can be part of a name, as in macOS's `Icon\r`.
  return text.includes("\n") ? text : text.replaceAll("\r", "\n");
}

export function readRuleFile(path: string): string {
  const { isFile, size } = Deno.statSync(path);
  if (size > LARGEST_RULE_FILE) throw new Error(`it is larger than ${LARGEST_RULE_FILE / MIB} MiB`);
  return isFile ? ruleText(Deno.readFileSync(path)) : "";
}
