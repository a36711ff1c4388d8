import { messageOf } from "../../../plumbing/base/failure.ts";
import { MIB, readText, type Source } from "../../../plumbing/base/input.ts";
import { exceededLimit } from "../../../plumbing/base/json-limits.ts";

/** A payload carries the whole of any file that the agent is about to write. */
const LARGEST_PAYLOAD = 64 * MIB;

export interface Payload {
  /** Where the agent's shell is, which may be anywhere or gone. */
  readonly cwd?: string;
  /** Whether the agent is already going on because a hook told it to. */
  readonly isReminded: boolean;
  readonly problem?: string;
}

/** Never throws, because the files must be saved whatever the host has sent. */
export function readPayload(source: Source): Payload {
  try {
    // To `trim`, the byte-order mark that each PowerShell wrapper adds is white space.
    const text = readText(source, LARGEST_PAYLOAD).trim();
    const excess = exceededLimit(text);
    if (excess) throw new Error(`It ${excess}.`);
    const value = JSON.parse(text || "{}");
    if (typeof value !== "object" || value === null || Array.isArray(value)) {
      throw new Error("It is not a JSON object.");
    }
    return { cwd: typeof value.cwd === "string" ? value.cwd : undefined, isReminded: Boolean(value.stop_hook_active) };
  } catch (error) {
    // The parser's own message would quote the input, which can hold a secret.
    const cause = error instanceof SyntaxError ? "It is not JSON." : messageOf(error);
    return { isReminded: true, problem: `gil could not read the hook's input. ${cause}` };
  }
}
