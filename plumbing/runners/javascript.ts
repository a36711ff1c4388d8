/** node:test, Jest, Vitest and Mocha. Every Node.js process loads `preload.cjs`, which waits for one of them. */
import type { Adapter } from "./adapter.ts";
import { plugInAdapter } from "./events.ts";
import interpreter from "./scripts/interpreter.sh" with { type: "text" };
import jestPlugIn from "./scripts/jest.cjs" with { type: "text" };
import mochaPlugIn from "./scripts/mocha.cjs" with { type: "text" };
import nodePlugIn from "./scripts/node.cjs" with { type: "text" };
import preload from "./scripts/preload.cjs" with { type: "text" };
import run from "./scripts/run.cjs" with { type: "text" };
import vitestPlugIn from "./scripts/vitest.cjs" with { type: "text" };
import vitestHook from "./scripts/vitest-hook.cjs" with { type: "text" };
import type { RunnerName } from "./test-result.ts";

function adapter(runner: RunnerName, plugIn: string, more: Adapter["scripts"] = {}): Adapter {
  const scripts = { "node/preload.cjs": preload, "node/run.cjs": run, [`node/${runner}.cjs`]: plugIn, ...more };
  return plugInAdapter(runner, { scripts, wrappers: { node: interpreter } });
}

export const node: Adapter = adapter("node", nodePlugIn);
export const jest: Adapter = adapter("jest", jestPlugIn);
export const vitest: Adapter = adapter("vitest", vitestPlugIn, { "node/vitest-hook.cjs": vitestHook });
export const mocha: Adapter = adapter("mocha", mochaPlugIn);
