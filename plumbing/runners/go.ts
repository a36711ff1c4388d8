/** `go test`, through its -json events. The unit is a package's folder. */
import { join } from "node:path";
import * as v from "valibot";
import { nameOf, parentPath } from "../store/tree.ts";
import {
  type Adapter,
  asLines,
  failed,
  type Outcome,
  outermostNamesPattern,
  type ProjectFiles,
  type RawResult,
  type Reading,
  UNFINISHED,
} from "./adapter.ts";
import { jsonOn } from "./json-lines.ts";
import filter from "./scripts/go.awk" with { type: "text" };
import wrapper from "./scripts/go.sh" with { type: "text" };
import { withExitStatus } from "./wrapped.ts";

const optionalText = v.optional(v.string());
const Event = v.object({
  Action: v.string(),
  Package: optionalText,
  Test: optionalText,
  Output: optionalText,
  ImportPath: optionalText,
  FailedBuild: optionalText,
});

/** A test, or a whole package. */
interface Subject {
  ending?: string;
  output: string;
}

interface Package extends Subject {
  readonly tests: { readonly name: string; readonly subject: Subject }[];
  readonly latest: Map<string, Subject>;
  failedBuild?: string;
  isUnbuilt?: boolean;
  hasSummary?: boolean;
}

/** Where a package is in the project. */
interface Source {
  readonly unit: string;
  /** The file of each function in its test files. */
  readonly files: ReadonlyMap<string, string>;
}

const LONGEST_OUTPUT = 16_000;
const FRAMING = /^ *(=== [A-Z]+|--- (PASS|FAIL|SKIP):) /;
const CRASH = /^(panic|fatal error): /m;
/** Before Go 1.24 this line may not be JSON, and the compiler's message goes to standard error. */
const BUILD_FAILURE = /^FAIL\s+(\S+) \[(?:build|setup) failed\]/;

function failureOf({ ending, output }: Subject): Outcome {
  const crash = output.search(CRASH);
  if (crash >= 0) return failed("error", output.slice(crash));
  return failed(ending === "fail" ? "assertion" : "error", output.replace(/^ {4}/gm, ""));
}

function testsOf({ tests }: Package, { unit, files }: Source): RawResult[] {
  const inner = new Map<string, Outcome>();
  // Subtests come after their parents, so going backwards a parent finds the failure that it only passes on.
  return tests.toReversed().map(({ name, subject }): RawResult => {
    const title = name.split("/");
    const test = { unit, file: files.get(title[0]), title };
    if (subject.ending === "pass") return { ...test, status: "passed" };
    if (subject.ending === "skip") return { ...test, status: "skipped" };
    const outcome = subject.output === "" && inner.get(name) || failureOf(subject);
    inner.set(title.slice(0, -1).join("/"), outcome);
    return { ...test, ...outcome };
  }).reverse();
}

function readPackage(found: Package, source: Source, buildOutput: string | undefined): Reading {
  const whole = { unit: source.unit, title: [] };
  if (buildOutput !== undefined) return { results: [{ ...whole, ...failed("load", buildOutput) }] };
  if (!found.ending) {
    const ended = found.tests.filter(({ subject }) => subject.ending);
    return { results: testsOf({ ...found, tests: ended }, source), problem: UNFINISHED };
  }

  const results = testsOf(found, source);
  const hasFailure = results.some(({ status }) => status === "failed");
  if (found.ending === "fail" && !hasFailure) {
    results.push({ ...whole, ...failed(results.length > 0 ? "error" : "load", found.output) });
  }
  if (found.ending === "skip" || found.hasSummary) return { results };
  // A panic ends the package's other tests.
  if (found.ending === "fail") return { results, stoppedEarly: found.tests.length > 0 };
  // Leaving TestMain without running anything is how a package skips itself.
  if (results.length === 0 && source.files.has("TestMain")) return { results: [{ ...whole, status: "skipped" }] };
  return { results, problem: `exited in ${source.unit} before its tests had finished` };
}

function note(found: Package, { Action, Test, Output = "", FailedBuild }: v.InferOutput<typeof Event>): void {
  if (Test && Action === "run") {
    found.latest.set(Test, { output: "" });
    found.tests.push({ name: Test, subject: found.latest.get(Test)! });
  }
  const subject = Test ? found.latest.get(Test) : found;
  if (!subject) return;
  if (!Test && /^(PASS|FAIL)\n$/.test(Output)) found.hasSummary = true;
  else if (subject.output.length < LONGEST_OUTPUT && !FRAMING.test(Output)) subject.output += Output;
  if (["pass", "fail", "skip"].includes(Action)) subject.ending = Action;
  if (!Test && BUILD_FAILURE.test(Output)) found.isUnbuilt = true;
  found.failedBuild ??= FailedBuild;
}

function sourcesIn(project: ProjectFiles): (importPath: string) => Source {
  const paths = [...project.paths()];
  const testFiles = Map.groupBy(paths.filter((path) => path.endsWith("_test.go")), (path) => parentPath(path) || ".");
  const modules = paths.filter((path) => nameOf(path) === "go.mod").flatMap((path) => {
    const name = /^\s*module\s+"?([^\s"]+)/m.exec(project.read(path) ?? "")?.[1];
    return name ? [{ name, folder: parentPath(path) }] : [];
  }).sort((a, b) => b.name.length - a.name.length || a.folder.length - b.folder.length);

  return (importPath) => {
    const module = modules.find(({ name }) => `${importPath}/`.startsWith(`${name}/`));
    const unit = module ? join(module.folder || ".", `.${importPath.slice(module.name.length)}`) : importPath;
    const functions = (testFiles.get(unit) ?? []).flatMap((file) =>
      Array.from((project.read(file) ?? "").matchAll(/^func ([^\s(]+)\(/gm), ([, name]) => [name, file] as const)
    );
    return { unit, files: new Map(functions) };
  };
}

export function readGoJson(text: string, project: ProjectFiles, stderr: string = ""): Reading {
  const packages = new Map<string, Package>();
  const builds = new Map<string, string>();
  let isMalformed = false;

  function packageNamed(name: string): Package {
    if (!packages.has(name)) packages.set(name, { output: "", tests: [], latest: new Map() });
    return packages.get(name)!;
  }

  for (const line of text.split("\n").filter((line) => line !== "" && line !== "FAIL")) {
    const event = line.startsWith("{") ? jsonOn(line) : undefined;
    const unbuilt = BUILD_FAILURE.exec(line)?.[1];
    if (unbuilt) packageNamed(unbuilt).isUnbuilt = true;
    else if (!v.is(Event, event)) isMalformed = true;
    else if (event.Package) note(packageNamed(event.Package), event);
    else if (event.ImportPath) {
      builds.set(event.ImportPath, (builds.get(event.ImportPath) ?? "") + (event.Output ?? ""));
    }
  }

  const sourceOf = sourcesIn(project);
  const readings = Array.from(packages, ([name, found]) => {
    const buildOutput = builds.get(found.failedBuild ?? "") ?? (found.isUnbuilt ? stderr : undefined);
    return readPackage(found, sourceOf(name), buildOutput);
  });
  return {
    results: readings.flatMap(({ results }) => results),
    problem: isMalformed ? "wrote a malformed report" : readings.find(({ problem }) => problem)?.problem,
    stoppedEarly: readings.some(({ stoppedEarly }) => stoppedEarly),
  };
}

export const go: Adapter = {
  scripts: { "go.awk": filter },
  wrappers: { go: wrapper },
  select: (tests, { root }) => ({
    "go.folders": asLines(tests.map(({ unit }) => join(root, unit))),
    "go.pattern": outermostNamesPattern(tests),
  }),
  read(run, project): Reading {
    const stderr = run.read("stderr") ?? "";
    return withExitStatus(readGoJson(run.read("stdout") ?? "", project, stderr), run, stderr);
  },
};
