import { join } from "node:path";
import * as library from "../../porcelain/mod.ts";
import { GIL, printRow, race, run } from "./measure.ts";

const PEER = "@anthropic-ai/sandbox-runtime";

function trivialCheck(folder) {
  return {
    gil: () => run(folder, [GIL, "check", "--", "true"]),
    library: () => library.check(folder, { argv: ["true"] }),
  };
}

export async function benchSmallCheck(folder, scratch) {
  await run(scratch, ["npm", "install", "--silent", "--prefix", "peer", PEER]);
  const srt = join(scratch, "peer", "node_modules", ".bin", "srt");
  const times = await race(15, { ...trivialCheck(folder), peer: () => run(folder, [srt, "true"]) });
  printRow("`check -- true`, small", times, "sandbox-runtime", { atLeast: 2 });
}
