import { parse, stringify, TomlError } from "smol-toml";
import { ifPossible } from "../../../plumbing/base/files.ts";
import { type Addition, UnusableFile } from "./addition.ts";
import { textBlock } from "./text-block.ts";

function serverIn(text: string): unknown {
  try {
    return (parse(text, { integersAsBigInt: "asNeeded" }).mcp_servers as Record<string, unknown> | undefined)?.gil;
  } catch (error) {
    throw error instanceof TomlError ? new UnusableFile(`is not valid TOML at line ${error.line}`) : error;
  }
}

/** The table is added as text, because no TOML library here writes a file back with its comments. */
export function tomlServer(file: string, name: string, server: Record<string, unknown>): Addition {
  const lines = `${stringify({ mcp_servers: { gil: server } }).trim()}\n`;
  const table = textBlock(file, name, lines, (text) => serverIn(text) !== undefined);
  const guarded: typeof table = {
    ...table,
    add(text) {
      const added = table.add(text);
      if (ifPossible(() => table.isIn(added.text))) return added;
      throw new UnusableFile(
        "gives mcp_servers as one value, where gil needs a [mcp_servers.NAME] table for each server",
      );
    },
    remove(text, trace) {
      // A key that was added below gil's lines would fall into the table above them.
      const isAsWritten = JSON.stringify(serverIn(text)) === JSON.stringify(serverIn(trace?.written ?? lines));
      return isAsWritten ? table.remove(text, trace) : undefined;
    },
  };
  return guarded;
}
