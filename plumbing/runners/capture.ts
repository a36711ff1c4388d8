/**
 * Gets single test results out of any command, without touching its arguments or the project. The command is given a
 * few variables that point into one folder:
 *
 *   bin/             wrappers, first on PATH
 *   python/, node/   plug-ins, which PYTHONPATH and NODE_OPTIONS load
 *   jdk/             stands in for JAVA_HOME, where that is set
 *   only/            which tests to run. Absent when all are to run.
 *   runs/            a folder for each start of a runner, named RUNNER.ORDER
 *
 * A runner that starts takes the variables away again, so whatever its tests start is left alone.
 */
import { delimiter, dirname, join } from "node:path";
import { exists } from "../base/files.ts";
import { shellWord } from "../base/text.ts";
import { findCommand } from "../system/search-path.ts";
import type { Adapter, ProjectFiles, Run } from "./adapter.ts";
import { cargo } from "./cargo.ts";
import { ctest } from "./ctest.ts";
import { deno } from "./deno.ts";
import { go } from "./go.ts";
import { gradle, mirrorJavaHome, surefire } from "./java.ts";
import { jest, mocha, node, vitest } from "./javascript.ts";
import { LeftFiles, unlessUnreadable } from "./left-files.ts";
import { cleanMessage, normalize, withOriginalNames } from "./normalize.ts";
import { pytest, unittest } from "./python.ts";
import jsonLibrary from "./scripts/json.awk" with { type: "text" };
import wrapperLibrary from "./scripts/wrapper.sh" with { type: "text" };
import {
  canRunAlone,
  RUNNER_NAMES,
  type RunnerName,
  type TestRef,
  type TestReport,
  type TestRequest,
  type TestResult,
} from "./test-result.ts";

const ADAPTERS: Partial<Record<RunnerName, Adapter>> = {
  ...{ pytest, unittest, node, jest, vitest, mocha, deno },
  ...{ go, cargo, surefire, gradle, ctest },
};

type Variables = Readonly<Record<string, string>>;

export interface CaptureSite {
  /** Empty, and private to one process. */
  readonly folder: string;
  /** Where the process sees that folder. */
  readonly seenAt: string;
  /** Holds at least the files that the process writes in the project. */
  readonly workspace: string;
  readonly project: ProjectFiles;
  readonly variables: Variables;
  readonly secrets: readonly string[];
}

export interface Capture {
  /** All that the process is to have. */
  readonly variables: Variables;
  /** Call it once the process has ended. */
  report(): TestReport;
}

export async function prepareCapture(site: CaptureSite, request: TestRequest): Promise<Capture> {
  const scripts = Object.assign({ "json.awk": jsonLibrary }, ...Object.values(ADAPTERS).map(({ scripts }) => scripts));
  writeFiles(site.folder, { ...scripts, ...settingsFor(site), ...wrappersFor(site.variables) });
  Deno.mkdirSync(join(site.folder, "runs"));
  if (wrapsJavaHome(site.variables)) mirrorJavaHome(site.variables.JAVA_HOME, join(site.folder, "jdk"));
  const only = request.only?.every(canRunAlone) ? request.only.map(withOriginalNames) : undefined;
  if (only) writeSelection(site, only);

  const { reports = [] } = request;
  const files = reports.length > 0 ? await import("./report-files.ts") : undefined;
  const readReportFiles = await files?.watchReportFiles(site, reports);

  return {
    variables: variablesFor(site),
    report: () => reportOf([...readRuns(site), ...readReportFiles?.() ?? []], site, only),
  };
}

function writeFiles(folder: string, files: Readonly<Record<string, string>>): void {
  const folders = new Set(Object.keys(files).map((path) => dirname(join(folder, path))));
  for (const each of folders) Deno.mkdirSync(each, { recursive: true });
  for (const [path, text] of Object.entries(files)) Deno.writeTextFileSync(join(folder, path), text, { mode: 0o755 });
}

function preloadOption(seenAt: string): string {
  return `--require ${JSON.stringify(join(seenAt, "node", "preload.cjs"))}`;
}

function settingsFor({ seenAt, project, variables }: CaptureSite): Record<string, string> {
  const settings = { root: project.root, preload: preloadOption(seenAt), java_home: variables.JAVA_HOME ?? "" };
  const assignments = Object.entries({ ...settings, folder: seenAt }).map(([name, value]) =>
    `gil_${name}=${shellWord(value)}\n`
  );
  return { "settings.json": JSON.stringify(settings), "wrapper.sh": assignments.join("") + wrapperLibrary };
}

function wrappersFor(variables: Variables): Record<string, string> {
  if (Deno.build.os === "windows") return {};
  const path = variables.PATH.split(delimiter);
  const wrappers: Record<string, string> = Object.assign(
    {},
    ...Object.values(ADAPTERS).map(({ wrappers }) => wrappers),
  );
  const installed = Object.entries(wrappers).filter(([command]) => findCommand(command, path));
  return Object.fromEntries(installed.map(([command, script]) => [`bin/${command}`, script]));
}

function wrapsJavaHome({ JAVA_HOME }: Variables): boolean {
  return Deno.build.os !== "windows" && Boolean(JAVA_HOME) && exists(join(JAVA_HOME, "bin", "java"));
}

function variablesFor({ seenAt, variables }: CaptureSite): Variables {
  const before = (name: string, own: string, separator: string): string =>
    variables[name] ? own + separator + variables[name] : own;
  return {
    ...variables,
    PATH: before("PATH", join(seenAt, "bin"), delimiter),
    PYTHONPATH: before("PYTHONPATH", join(seenAt, "python"), delimiter),
    NODE_OPTIONS: before("NODE_OPTIONS", preloadOption(seenAt), " "),
    ...(wrapsJavaHome(variables) && { JAVA_HOME: join(seenAt, "jdk") }),
  };
}

/** A runner that has none of the tests gets no file, and so runs nothing. */
function writeSelection({ folder, project }: CaptureSite, only: readonly TestRef[]): void {
  Deno.mkdirSync(join(folder, "only"));
  for (const [runner, tests] of Map.groupBy(only, ({ runner }) => runner)) {
    writeFiles(join(folder, "only"), ADAPTERS[runner]?.select(tests, project) ?? {});
  }
}

function readRuns({ folder, project }: CaptureSite): Run[] {
  const files = new LeftFiles(folder);
  const orderOf = (name: string): number => Number(name.split(".")[1]);
  return files.names("runs").sort((a, b) => orderOf(a) - orderOf(b)).flatMap((name) => {
    const runner = RUNNER_NAMES.find((runner) => name.startsWith(`${runner}.`));
    const adapter = runner && ADAPTERS[runner];
    if (!adapter) return [];
    const run = {
      names: () => files.names(`runs/${name}`),
      read: (file: string) => files.read(`runs/${name}/${file}`),
    };
    return [{ runner, ...unlessUnreadable(() => adapter.read(run, project)) }];
  });
}

/** Many runners call a test that a filter left out skipped. */
function withoutLeftOut(tests: readonly TestResult[], only: readonly TestRef[]): TestResult[] {
  const pathsTo = ({ unit, title }: TestRef): string[] =>
    [unit, ...title].map((_, last, path) => JSON.stringify(path.slice(0, last + 1)));
  const selected = new Set(only.map((test) => pathsTo(test).at(-1)));
  const around = new Set(only.flatMap(pathsTo));
  return tests.filter((test) =>
    test.status !== "skipped" || around.has(pathsTo(test).at(-1)!) || pathsTo(test).some((path) => selected.has(path))
  );
}

function reportOf(runs: readonly Run[], { project, secrets }: CaptureSite, only?: readonly TestRef[]): TestReport {
  const results = runs.flatMap(({ runner, results }) => results.map((result) => ({ ...result, runner })));
  const context = { root: project.root, secrets };
  const tests = normalize(results, context);
  const problems = new Set(
    runs.flatMap(({ runner, label, problem }) => (problem ? `${label ?? runner} ${problem}.` : [])),
  );
  return {
    runners: RUNNER_NAMES.filter((name) => runs.some(({ runner }) => runner === name)),
    tests: only ? withoutLeftOut(tests, only) : tests,
    ...(problems.size > 0 && { problem: cleanMessage([...problems].join(" "), context) }),
    ...(runs.some(({ stoppedEarly }) => stoppedEarly) && { stoppedEarly: true }),
  };
}
