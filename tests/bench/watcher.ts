import * as library from "../../porcelain/mod.ts";
import { coverageOf } from "../support/watch.ts";
import { mcpIn } from "./mcp.ts";
import { GIL, MEMORY_LIMIT_MB, peakMegabytes, printRow, race, run } from "./measure.ts";
import { peers, variantOf } from "./peers.ts";

async function gitWithDaemon(stack, shadow, folder) {
  if (!(await peers()).hasDaemon) return undefined;
  const settings = ["core.untrackedCache=true", "core.fsmonitor=true"];
  const daemon = stack.use(await variantOf(shadow, folder, "daemon.git", settings));
  stack.defer(() => daemon.git("fsmonitor--daemon", "stop"));
  await daemon.git("fsmonitor--daemon", "status");
  return daemon;
}

/** Status and saves while `gil mcp` hosts the watcher, beside git without and with its own daemon. */
export async function benchWatched({ name, folder, shadow, rounds, edits }) {
  const gil = (...args) => run(folder, [GIL, ...args]);
  const target = (atLeast) => (name === "large" ? { atLeast } : {});
  await gil("save");
  await shadow.commit();

  await using stack = new AsyncDisposableStack();
  const daemon = await gitWithDaemon(stack, shadow, folder);
  const mcp = stack.use(await mcpIn(folder));
  const watcher = await coverageOf(folder);

  const status = await race(rounds, {
    gil: () => gil("status"),
    library: () => library.status(folder),
    mcp: () => mcp.call("context"),
    peer: shadow.status,
    ...(daemon && { daemon: daemon.status }),
  });
  printRow(`Clean status, watched, ${name}`, status, "git status", target(4));
  if (daemon) {
    printRow(`Clean status, watched, ${name}`, { gil: status.gil, peer: status.daemon }, "git with its daemon");
    printRow(
      `Clean \`context\` through MCP, ${name}`,
      { gil: status.mcp, peer: status.daemon },
      "git with its daemon",
      target(2),
    );
  }

  const saves = edits.afterEdit({
    gil: () => gil("save"),
    library: () => library.save(folder),
    peer: (daemon ?? shadow).commit,
  });
  const work = `Snapshot of ${edits.count} changed files, watched, ${name}`;
  printRow(work, await race(rounds, saves), daemon ? "git with its daemon" : "git add, commit", target(daemon && 2));
  const memory = { gil: peakMegabytes(watcher.process), peer: MEMORY_LIMIT_MB };
  printRow(`Peak memory of \`gil mcp\`, watching, ${name}`, memory, "limit", { unit: "MB" });
}
