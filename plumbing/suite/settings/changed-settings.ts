import type { RunnerName } from "../../runners/test-result.ts";
import type { TreeFiles } from "../../store/tree-files.ts";
import { CONFIG_FILE } from "../config.ts";
import { traceCheck } from "../trace/trace.ts";
import { makeSettings, packageScriptSettings, wrapperSettings } from "./commands.ts";
import { graft, type Grafts } from "./graft.ts";
import { comparingData, isSameData, type Setting } from "./setting.ts";
import { toolSettings } from "./tool-settings.ts";

export interface SettingsChange extends Grafts {
  readonly path: string;
  /** In plain words, such as `the "test" script`. */
  readonly what: string;
}

const OWN_SETTINGS: Setting = {
  path: CONFIG_FILE,
  what: "gil's own settings",
  isKept: comparingData("toml", isSameData),
};

/**
 * The changes to what these checks run or how they judge, one for each file. `runners` are the test runners that the
 * checks were seen to start.
 */
export async function changedSettings(
  argvs: readonly (readonly string[])[],
  before: TreeFiles,
  after: TreeFiles,
  changedPaths: readonly string[],
  runners: readonly RunnerName[],
): Promise<SettingsChange[]> {
  const change = { before, after, paths: changedPaths };
  const sides = [before, after].flatMap((files) => argvs.map((argv) => ({ files, trace: traceCheck(argv, files) })));
  const settings = [OWN_SETTINGS];
  for (const { files, trace } of sides) {
    settings.push(...packageScriptSettings(trace, change), ...makeSettings(trace, change));
    settings.push(...await wrapperSettings(trace, files, change));
  }
  settings.push(...toolSettings(sides.flatMap(({ trace }) => trace.runs), runners, change));

  const byPath = Map.groupBy(settings, ({ path }) => path);
  const changes: SettingsChange[] = [];
  for (const path of changedPaths.filter((each) => byPath.has(each))) {
    const [old, present] = [before.text(path), after.text(path)];
    const altered: Setting[] = [];
    for (const setting of byPath.get(path)!) {
      if (old !== present && !await setting.isKept(old, present)) altered.push(setting);
    }
    if (altered.length === 0) continue;
    const what = [...new Set(altered.map((setting) => setting.what))].join(" and ");
    changes.push({ path, what, ...await graft(old, present, altered) });
  }
  return changes;
}
