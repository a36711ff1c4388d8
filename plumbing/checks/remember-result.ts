import type { TestRequest } from "../runners/test-result.ts";
import type { Environment } from "../sandbox/policy/environment.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { filesOf } from "../store/tree-files.ts";
import { type Check, commandOf } from "./check.ts";
import { ResultCache } from "./result-cache.ts";
import type { CheckResult } from "./result.ts";
import { markRunning } from "./running-checks.ts";

/** The TOML library is loaded only for a project that needs it. */
async function reportsIn(store: Store, tree: TreeId): Promise<string[]> {
  const files = filesOf(store.objects, tree);
  return files.has("gil.toml") ? (await import("../suite/config.ts")).readConfig(files).reports : [];
}

/** Always runs the check, on the files as they are now, and keeps its single results for a later proof. */
export async function runAndRemember(
  store: Store,
  environment: Environment,
  check: Check,
  tree: TreeId,
  run: (tests: TestRequest) => Promise<CheckResult>,
): Promise<CheckResult> {
  const reports = await reportsIn(store, tree);
  const cache = new ResultCache(store, environment, reports);
  using _running = markRunning(store, cache.keyOf(check, tree, null), commandOf(check));
  const result = await run({ reports });
  cache.add(check, result, null, true);
  return result;
}
