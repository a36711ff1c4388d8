/** Maven's Surefire and Failsafe, and Gradle. The unit is a module's folder, and a title starts with the class. */
import { join } from "node:path";
import { namesIn, pathFrom } from "../base/files.ts";
import { withoutColours } from "../base/text.ts";
import { ancestorsOf, childPath, covers, nameOf } from "../store/tree.ts";
import {
  type Adapter,
  asArgument,
  failed,
  type ProjectFiles,
  type RawResult,
  type Reading,
  type RunFolder,
} from "./adapter.ts";
import { readEvents } from "./events.ts";
import { outcomeOf, readJUnit } from "./junit.ts";
import initScript from "./scripts/init.gradle" with { type: "text" };
import wrapper from "./scripts/java.sh" with { type: "text" };
import filter from "./scripts/maven.awk" with { type: "text" };
import type { TestRef } from "./test-result.ts";
import { withExitStatus } from "./wrapped.ts";

const SOURCE = /\.(java|kt|groovy|scala)$/;
const CLASS = /^[\p{L}\p{N}_$.]+$/u;
const METHOD = /^[\p{L}\p{N}_$]+(?=$|[([{])/u;
/** What Failsafe runs by default. */
const INTEGRATION_TEST = /(^|\.)IT[^.]*$|IT(Case)?(\$.*)?$/;
const COMPILER_ERROR = /^\[ERROR\] (?:file:\/\/)?(\/.+?\.(?:java|kt|groovy|scala)):.*(?:\n {2}.*)*/gm;
const CRASH = /The forked VM terminated|There was (a timeout|an error) in the fork/;

/**
 * Build tools start `$JAVA_HOME/bin/java` where that variable is set, and never look along PATH. This makes a folder
 * that can stand in for it: links to all of the real one, but for the wrapper.
 */
export function mirrorJavaHome(real: string, mirror: string): void {
  Deno.mkdirSync(join(mirror, "bin"), { recursive: true });
  const paths = [...namesIn(real), ...namesIn(join(real, "bin")).map((name) => `bin/${name}`)];
  for (const path of paths.filter((path) => path !== "bin" && path !== "bin/java")) {
    Deno.symlinkSync(join(real, path), join(mirror, path));
  }
  Deno.writeTextFileSync(join(mirror, "bin", "java"), wrapper.replace("/../", "/../../"), { mode: 0o755 });
}

function withFiles(reading: Reading, project: ProjectFiles): Reading {
  const sources = [...project.paths()].filter((path) => SOURCE.test(path));
  const byClass = Map.groupBy(sources, (path) => nameOf(path).replace(SOURCE, ""));

  function fileOf({ unit, title: [name = ""] }: RawResult): string | undefined {
    const path = name.replace(/\$.*/, "").replaceAll(".", "/");
    const module = pathFrom(project.root, unit);
    return byClass.get(nameOf(path))?.find((file) => covers(module, file) && `/${file}`.includes(`/${path}.`));
  }
  return { ...reading, results: reading.results.map((result) => ({ ...result, file: fileOf(result) })) };
}

/** A test's class and method, as far as its title shows them. Empty if not even the class is sure. */
function partsOf({ title: [name = "", method = ""] }: TestRef): string[] {
  if (!CLASS.test(name)) return [];
  const plain = METHOD.exec(method)?.[0];
  return plain && plain !== "initializationError" && plain !== "classMethod" ? [name, plain] : [name];
}

function surefirePattern(tests: readonly TestRef[]): string {
  const parts = tests.map(partsOf);
  // No class has this name.
  if (parts.length === 0) return "gil-no-test";
  const methods = parts.map(([name, method]) => (method ? `${name}#${method}*` : name));
  const classes = parts.map(([name]) => name);
  return asArgument([...new Set(methods)].join()) || asArgument([...new Set(classes)].join());
}

function moduleOf(path: string, project: ProjectFiles): string {
  const folders = [...ancestorsOf(pathFrom(project.root, path))].sort((a, b) => b.length - a.length);
  return join(project.root, folders.find((folder) => project.paths().has(childPath(folder, "pom.xml"))) ?? ".");
}

function surefireReports(run: RunFolder, project: ProjectFiles): Reading[] {
  return (run.read("reports") ?? "").split("\n").flatMap((path, index) => {
    const unit = path && moduleOf(path, project);
    // Any deeper, and it is from a build that a test started.
    if (!unit || pathFrom(unit, path).split("/").length > 3) return [];
    return readJUnit(run.read(`${index + 1}.xml`) ?? "", (test) => {
      const { classname = test.suites.at(-1)?.name ?? "", name } = test.attributes;
      return { unit, title: name ? [classname, name] : [classname], ...outcomeOf(test) };
    });
  });
}

export const surefire: Adapter = {
  scripts: { "maven.awk": filter },
  wrappers: { java: wrapper },
  select(tests): Record<string, string> {
    if (tests.some((test) => partsOf(test).length === 0)) return { "surefire.tests": "" };
    const integration = tests.filter(({ title }) => INTEGRATION_TEST.test(title[0]));
    const unit = tests.filter(({ title }) => !INTEGRATION_TEST.test(title[0]) || /Test/.test(title[0]));
    return { "surefire.tests": surefirePattern(unit), "failsafe.tests": surefirePattern(integration) };
  },
  read(run, project): Reading {
    const log = withoutColours(run.read("stdout") ?? "");
    const errors = Map.groupBy(log.matchAll(COMPILER_ERROR), ([, path]) => moduleOf(path, project));
    const unbuilt = Array.from(errors, ([unit, found]): RawResult => {
      // Maven says each error twice, the second time without its details.
      const messages = new Map(found.toReversed().map(([text]) => [text.split("\n")[0], text.replace("[ERROR] ", "")]));
      return { unit, title: [], ...failed("load", [...messages.values()].reverse().join("\n")) };
    });
    const reports = surefireReports(run, project);
    const reading = {
      results: [...unbuilt, ...reports.flatMap(({ results }) => results)],
      problem: CRASH.test(log)
        ? "lost the process that ran its tests"
        : reports.find(({ problem }) => problem)?.problem,
      stoppedEarly: /^\[INFO\] .* SKIPPED$|This project has been banned|-rf :/m.test(log),
    };
    return withFiles(withExitStatus(reading, run, log.match(/^\[ERROR\].*\n/gm)?.slice(0, 3).join("") ?? log), project);
  },
};

export const gradle: Adapter = {
  scripts: { "init.gradle": initScript },
  wrappers: { java: wrapper },
  select(tests, { root }): Record<string, string> {
    const modules = Array.from(Map.groupBy(tests, ({ unit }) => join(root, unit)), ([folder, tests]) => {
      const parts = tests.map(partsOf);
      const patterns = parts.map(([name, method]) => (method ? `${name}.${method}` : name));
      return [folder, parts.some(({ length }) => length === 0) ? [] : [...new Set(patterns)]];
    });
    return { "gradle.json": JSON.stringify(Object.fromEntries(modules)) };
  },
  read: (run, project) => withFiles(readEvents(run.read("events") ?? ""), project),
};
