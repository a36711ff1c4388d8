/** `deno test`, through its JUnit XML and, for what that leaves out, what it prints. */
import { join, resolve } from "node:path";
import { withoutColours } from "../base/text.ts";
import {
  type Adapter,
  asLines,
  failed,
  type Outcome,
  outermostNamesPattern,
  type RawResult,
  type Reading,
  UNFINISHED,
} from "./adapter.ts";
import { failureKindOf } from "./failure-kind.ts";
import { outcomeOf, readJUnit, type TestCase } from "./junit.ts";
import taskScript from "./scripts/deno-task.js" with { type: "text" };
import wrapper from "./scripts/deno.sh" with { type: "text" };
import { hasFailedFast, startFolder, withExitStatus } from "./wrapped.ts";

const UNCAUGHT = /^(\S.*) \(uncaught error\)\nerror: ((?:.*\n){1,40}?)This error was not caught/gm;
const COMPILER_ERROR =
  /^(?:error: (?!Type checking)|TS\d+ \[ERROR\]).*\n(?:.*\n){0,20}?.*\bat file:\/\/(.+?):\d+:\d+$/gm;
const EXITED = /called `?Deno\.exit\(\d+\)`? (?:from outside|while the exit sanitizer)/;
const STEP = " > ";

type Place = Pick<RawResult, "unit" | "title">;

/** The files that ran each outermost name. The XML gives the file that defined it, which may be a library. */
function filesByName(stdout: string): Map<string, string[]> {
  const files = new Map<string, string[]>();
  let current: string | undefined;
  for (const line of stdout.split("\n")) {
    current = /^running \d+ tests? from (.+)$/.exec(line)?.[1] ?? current;
    const [, file = current, name] = /^(?:(\.\S+) => )?(\S.*?) \.\.\.(?: (?:ok|FAILED|ignored) \(.*\))?$/.exec(line) ??
      [];
    if (!file || !name) continue;
    if (!files.has(name)) files.set(name, []);
    if (files.get(name)!.at(-1) !== file) files.get(name)!.push(file);
  }
  return files;
}

function resultReader(stdout: string, folder: string): (test: TestCase) => RawResult {
  const ran = filesByName(stdout);
  const places = new Map<string, Place>();

  function placeOf(name: string, definedIn: string): Place {
    const cuts = Array.from(name.matchAll(/ > /g), ({ index }) => index).reverse();
    for (const cut of cuts) {
      const outer = name.slice(0, cut);
      const parent = places.get(`${definedIn}\0${outer}`) ??
        (definedIn.startsWith(".") ? undefined : places.get(outer));
      if (parent) return { unit: parent.unit, title: [...parent.title, name.slice(cut + STEP.length)] };
    }
    const files = ran.get(name) ?? [];
    const file = files.includes(definedIn) ? definedIn : (files.length > 1 ? files.shift() : files[0]) ?? definedIn;
    return { unit: /^\w+:/.test(file) ? file : resolve(folder, file), title: [name] };
  }

  return (test) => {
    const { name = "", classname = "" } = test.attributes;
    const place = placeOf(name, classname);
    places.set(name, place).set(`${classname}\0${name}`, place);
    return { ...place, file: place.unit, ...withoutGuess(outcomeOf(test)) };
  };
}

/** Deno calls every error a `<failure>`. */
function withoutGuess(outcome: Outcome): Outcome {
  if (outcome.status !== "failed") return outcome;
  const message = outcome.failure.message.replace(/^Uncaught .*\n/, "").replace(/\n +at .*\(ext:.*/g, "");
  return failed(failureKindOf(message), message);
}

/** Of a test whose step failed, the XML says only that. Steps come after their tests. */
function withStepFailures(results: readonly RawResult[]): RawResult[] {
  const inner = new Map<string, Outcome>();
  return results.toReversed().map((result) => {
    if (result.status !== "failed") return result;
    const path = [result.unit, ...result.title];
    const isPassedOn = /^\d+ test steps? failed/.test(result.failure.message);
    const outcome = isPassedOn && inner.get(path.join("\0")) || failed(result.failure.kind, result.failure.message);
    inner.set(path.slice(0, -1).join("\0"), outcome);
    return { ...result, ...outcome };
  }).reverse();
}

function unitFailures(pattern: RegExp, text: string, folder: string, tested: ReadonlySet<string>): RawResult[] {
  const matches = Map.groupBy(text.matchAll(pattern), ([, file]) => resolve(folder, file.replaceAll("%20", " ")));
  return Array.from(matches, ([unit, found]) => {
    const message = found.map(([whole, _file, error]) => error ?? whole).join("\n");
    return { unit, file: unit, title: [], ...failed(tested.has(unit) ? "error" : "load", message) };
  });
}

export const deno: Adapter = {
  scripts: { "deno-task.js": taskScript },
  wrappers: { deno: wrapper },
  select: (tests, { root }) => ({
    "deno.files": asLines(tests.map(({ unit }) => join(root, /^\w+:/.test(unit) ? "." : unit))),
    "deno.pattern": outermostNamesPattern(tests),
  }),
  read(run): Reading {
    const [stdout, stderr] = ["stdout", "stderr"].map((name) => withoutColours(run.read(name) ?? ""));
    const folder = startFolder(run);
    const xml = run.read("report.xml");
    if (xml === undefined) {
      const results = unitFailures(COMPILER_ERROR, stderr, folder, new Set());
      const problem = /^running \d+ tests? from/m.test(stdout) && results.length === 0 ? UNFINISHED : undefined;
      return withExitStatus({ results, problem, stoppedEarly: results.length > 0 }, run, stderr);
    }

    const tests = readJUnit(xml, resultReader(stdout, folder));
    const uncaught = unitFailures(UNCAUGHT, stdout, folder, new Set(tests.results.map(({ unit }) => unit)));
    const all = [...withStepFailures(tests.results), ...uncaught];
    const hasExited = EXITED.test(stdout + stderr);
    // The XML calls a test that never started skipped.
    const results = hasExited || hasFailedFast(all, run) ? all.filter(({ status }) => status !== "skipped") : all;
    const problem = hasExited ? "exited before its tests had finished" : tests.problem;
    return withExitStatus({ results, problem }, run, stderr);
  },
};
