/** `cargo test`. The unit is a target, named by its first source file: `src/lib.rs`, `tests/dates.rs`. */
import { basename } from "node:path";
import * as v from "valibot";
import { pathFrom } from "../base/files.ts";
import { withoutColours } from "../base/text.ts";
import { ancestorsOf, childPath, parentPath } from "../store/tree.ts";
import {
  type Adapter,
  asLines,
  failed,
  type Outcome,
  type ProjectFiles,
  type RawResult,
  type Reading,
} from "./adapter.ts";
import { failureKindOf } from "./failure-kind.ts";
import { jsonOn } from "./json-lines.ts";
import { readLibtest, type RustTest } from "./libtest.ts";
import filter from "./scripts/cargo.awk" with { type: "text" };
import wrapper from "./scripts/cargo.sh" with { type: "text" };
import type { TestRef } from "./test-result.ts";
import { withExitStatus } from "./wrapped.ts";

const Message = v.object({
  target: v.object({ name: v.string(), src_path: v.string(), doctest: v.optional(v.boolean()) }),
  executable: v.nullish(v.string()),
  message: v.optional(v.object({ level: v.string(), rendered: v.nullish(v.string()) })),
});

/** The first name in a documentation test's title. */
const DOC = "(doc)";
const DOC_TEST = /^(.+?) - (?:(.*) )?\(line \d+\)/;
const PROGRAM = /^ +Running (?:(?:unittests )?(.+) \((.+)\)|`(?!.*--crate-name)(?:.* )?(\S*\/deps\/\S+).*`)$/;
const DOC_PROGRAM = /^ +Doc-tests (\S+)$/;
const PANIC = /panicked at (?:'.*', )?(\S+):(\d+):(\d+)/;
const MOST_NAME_BYTES = 100_000;

/** The compiler's paths start at the workspace, which is some folder above the target. */
function findSource(path: string, unit: string, project: ProjectFiles): string | undefined {
  return [...ancestorsOf(unit), ""].map((folder) => childPath(folder, path)).find((each) => project.paths().has(each));
}

function fileOfModule(modules: readonly string[], unit: string, project: ProjectFiles): string {
  for (let length = modules.length; length > 0; length--) {
    const path = childPath(parentPath(unit), modules.slice(0, length).join("/"));
    const file = [`${path}.rs`, `${path}/mod.rs`].find((each) => project.paths().has(each));
    if (file) return file;
  }
  return unit;
}

/** An assertion with a message of its own prints like any other panic, so this looks at the source. */
function failureOf(output: string, unit: string, project: ProjectFiles): Outcome {
  const message = output.replace(/^note: run with `RUST_BACKTRACE.*\n/m, "");
  const [, path, line, column] = PANIC.exec(message) ?? [];
  const file = path && findSource(path, unit, project);
  const code = file ? project.read(file)?.split("\n", Number(line))[Number(line) - 1]?.slice(Number(column) - 1) : "";
  if (/^(\w+::)*(debug_|prop_)?assert\w*!/.test(code ?? "")) return failed("assertion", message);
  const kind = failureKindOf(message);
  return failed(kind === "load" && path ? "error" : kind, message);
}

function resultOf({ name, status, output }: RustTest, unit: string, project: ProjectFiles): RawResult {
  const outcome = status === "failed" ? failureOf(output, unit, project) : { status };
  const [, path, item = "(crate)"] = DOC_TEST.exec(name) ?? [];
  if (path) return { unit, file: findSource(path, unit, project) ?? path, title: [DOC, item], ...outcome };
  const title = name.split("::");
  return { unit, file: fileOfModule(title.slice(0, -1), unit, project), title, ...outcome };
}

function readProgram(unit: string, lines: readonly string[], project: ProjectFiles): Reading {
  const { tests, problem, isLibtest } = readLibtest(lines);
  // Tests end in any order, and an item's documentation tests differ only in their lines.
  const order = new Intl.Collator("en", { numeric: true });
  const results = tests.toSorted((a, b) => order.compare(a.name, b.name)).map((test) => resultOf(test, unit, project));
  const hasFailed = lines.some((line) => /^error: (doc)?test failed/.test(line));
  const isExplained = results.some(({ status }) => status === "failed") && !problem;
  const whole = { unit, file: unit, title: [] };
  if (hasFailed && !isExplained) results.push({ ...whole, ...failed("error", lines.slice(-20).join("\n")) });
  else if (!isLibtest) results.push({ ...whole, status: "passed" });
  return { results, problem };
}

/** Reads Cargo's two streams as one, with or without its JSON messages. Bare libtest output will also do. */
export function readCargoLog(log: string, project: ProjectFiles): Reading {
  const units = new Map<string, string>();
  const errors = new Map<string, Set<string>>();
  const before: string[] = [];
  const programs: { unit: string; lines: string[] }[] = [];
  // After the build, a JSON message or a line like Cargo's own is only something that a test printed.
  let isBuilt = false;

  function noteMessage({ target, executable, message }: v.InferOutput<typeof Message>): void {
    const unit = pathFrom(project.root, target.src_path);
    if (executable) units.set(basename(executable), unit);
    if (target.doctest) units.set(target.name.replaceAll("-", "_"), unit);
    if (message?.level === "error") errors.set(unit, (errors.get(unit) ?? new Set()).add(message.rendered ?? ""));
  }

  for (const line of withoutColours(log).split("\n")) {
    const message = !isBuilt && line.startsWith('{"reason":') ? jsonOn(line) : undefined;
    const [, source, path, verbosePath] = PROGRAM.exec(line) ?? [];
    const program = DOC_PROGRAM.exec(line)?.[1].replaceAll("-", "_") ?? basename(path ?? verbosePath ?? "");
    const unit = program && (units.size > 0 ? units.get(program) : source ?? program);
    if (v.is(Message, message)) noteMessage(message);
    else if (unit) programs.push({ unit, lines: [] });
    else (programs.at(-1)?.lines ?? before).push(line);
    isBuilt ||= Boolean(unit);
  }

  if (programs.length === 0 && readLibtest(before).isLibtest) programs.push({ unit: ".", lines: before });
  const readings = programs.map(({ unit, lines }) => readProgram(unit, lines, project));
  const unbuilt = Array.from(
    errors,
    ([unit, messages]) => ({ unit, file: unit, title: [], ...failed("load", [...messages].join("")) }),
  );
  return {
    results: [...unbuilt, ...readings.flatMap(({ results }) => results)],
    problem: readings.find(({ problem }) => problem)?.problem,
    stoppedEarly: unbuilt.length > 0,
  };
}

/** Undefined for a target that is not where Cargo looks by default. */
function targetFlag({ unit, title }: TestRef, project: ProjectFiles): string | undefined {
  if (title[0] === DOC) return "--doc";
  const [, folder = "", place, name] = /^(?:(.*)\/)?(tests|examples|benches)\/([\w-]+)(?:\/main)?\.rs$/.exec(unit) ??
    [];
  const manifest = name && project.read(childPath(folder, "Cargo.toml"));
  const kind = { tests: "test", examples: "example", benches: "bench" }[place];
  const mayBeRenamed = manifest && manifest.includes(unit.slice(folder.length).replace(/^\//, ""));
  if (manifest) return mayBeRenamed ? undefined : `--${kind}=${name}`;
  if (/(^|\/)src\/lib\.rs$/.test(unit)) return "--lib";
  return /(^|\/)src\/(main\.rs|bin\/.*)$/.test(unit) ? "--bins" : undefined;
}

export const cargo: Adapter = {
  scripts: { "cargo.awk": filter },
  wrappers: { cargo: wrapper },
  select(wanted, project): Record<string, string> {
    const tests = wanted.filter(({ unit }) => unit === "." || project.paths().has(unit) || !unit.endsWith(".rs"));
    if (tests.length === 0) return {};
    const flags = tests.map((test) => targetFlag(test, project) ?? "");
    // A whole library has documentation tests too.
    const docs = tests.some(({ title }, index) => title.length === 0 && flags[index] === "--lib") ? ["--doc"] : [];
    const names = tests.map(({ title }) => title.join("::"));
    const canName = names.every((name) => /^[\p{L}\p{N}_:#]+$/u.test(name)) && names.join().length < MOST_NAME_BYTES;
    return {
      "cargo.targets": flags.includes("") ? "" : asLines([...flags, ...docs]),
      "cargo.names": canName ? asLines(names) : "",
    };
  },
  read(run, project): Reading {
    const log = run.read("log") ?? "";
    return withExitStatus(readCargoLog(log, project), run, log.replace(/^\{"reason":.*\n/gm, ""));
  },
};
