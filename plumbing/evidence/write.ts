import { dirname } from "node:path";
import { isFolder } from "../base/files.ts";
import { refusal } from "../base/refusal.ts";
import { quotePath } from "../base/text.ts";
import type { Envelope } from "./envelope.ts";
import { requireNamedKey, signingKey } from "./signing-key.ts";

/** Makes sure that evidence can be written to the file before any time is spent, and returns what writes it. */
export function evidenceWriter(file: string): (envelope: Envelope) => void {
  if (!isFolder(dirname(file)) || isFolder(file)) {
    throw refusal(
      "bad-input",
      `Evidence cannot be written to ${quotePath(file)}.`,
      "Name a file in a folder that exists.",
    );
  }
  requireNamedKey();
  signingKey();
  return (envelope) => Deno.writeTextFileSync(file, `${JSON.stringify(envelope)}\n`);
}
