import * as library from "../../porcelain/mod.ts";
import { connect } from "../support/mcp.ts";
import { conclusion, DEFINE, HANDOFF, INTERVIEW, text, VERIFY } from "../support/reports.ts";
import { GIL, pathWithGil, printRow, race, run } from "./measure.ts";

const ROUNDS = 9;
const CYCLE = [DEFINE, VERIFY, conclusion("success")];

/** A connection to the built `gil mcp` in a folder. */
export function mcpIn(folder, options) {
  const env = { ...Deno.env.toObject(), PATH: pathWithGil() };
  return connect({ root: folder, env }, options);
}

/** The tools beside their commands, while the server's watcher serves both. */
export async function benchMcp(size, folder) {
  await library.start(folder, { unattended: true });
  for (const report of [INTERVIEW, { approved: "yes" }, HANDOFF]) await library.next(folder, report);
  await using mcp = await mcpIn(folder);
  let moves = 0;
  const report = () => CYCLE[moves++ % CYCLE.length];

  const pairs = {
    next: [() => mcp.next(report()), () => run(folder, [GIL, "next"], { stdin: text(report()) })],
    check: [() => mcp.call("check", { command: "true" }), () => run(folder, [GIL, "check", "--", "true"])],
  };
  for (const [name, [tool, command]] of Object.entries(pairs)) {
    printRow(`\`${name}\` through MCP, ${size}`, await race(ROUNDS, { gil: tool, peer: command }), "the command");
  }
}
