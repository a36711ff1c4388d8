// Reports each Vitest test. Naming a reporter on the command line hides those in the configuration, so it makes those too.
const { realpathSync } = require("fs");
const { createRequire } = require("module");
const { dirname, join, resolve } = require("path");
const process = require("process");
const { pathToFileURL } = require("url");
const { Run, failureOf } = require("./run.cjs");

const RUNS_NO_TESTS = /^(bench|init|list|complete|--version|-v|--help|-h|--clearCache|--merge-?[rR]eports.*)$/;

/** How `vitest-reporter.mjs` gets at this module. Vitest loads that by its own means, which have no `require`. */
const SHARED = Symbol.for("gil.vitest");

async function builtInReporters(script) {
  const manifest = createRequire(realpathSync(script)).resolve("vitest/package.json");
  const { exports } = require(manifest);
  for (const entry of [exports["./node"], exports["./reporters"]]) {
    const path = entry.default ?? entry.import.default ?? entry.import;
    const { ReportersMap } = await import(pathToFileURL(join(dirname(manifest), path)).href);
    if (ReportersMap) return ReportersMap;
  }
}

async function makeReporter(vitest, configured, script) {
  const [name, options = {}] = [configured].flat();
  if (typeof name !== "string") return name;
  const builtIn = (await builtInReporters(script))[name];
  if (builtIn) return new builtIn(options);
  const { runner, config } = vitest;
  const path = name.startsWith(".") ? resolve(config.root, name) : name;
  const loaded = await (runner.executeId ? runner.executeId(path) : runner.import(path));
  return new loaded.default(options);
}

function narrow(vitest, selection) {
  const { runFiles } = vitest;
  vitest.runFiles = function (files, ...rest) {
    return runFiles.call(this, files.filter((file) => selection.files.has(file.moduleId ?? file[1])), ...rest);
  };
  const pattern = selection.namePattern();
  for (const { config } of [vitest, ...vitest.projects]) {
    config.passWithNoTests = true;
    if (pattern && !config.testNamePattern) config.testNamePattern = new RegExp(pattern);
  }
}

function failureIn(errors, kind) {
  const failure = failureOf(errors?.[0], kind);
  const isSnapshot = /^Snapshot .* mismatched/.test(errors?.[0]?.message);
  return isSnapshot ? { ...failure, kind: "assertion" } : failure;
}

class Reporter {
  async onInit(vitest) {
    this.vitest = vitest;
    const { run, script, hasOwnReporters } = process[SHARED];
    this.run = run;
    if (run.selection) narrow(vitest, run.selection);
    if (hasOwnReporters) return;

    const configured = [(vitest.vite ?? vitest.server).config.test?.reporters ?? []].flat();
    for (const each of configured.length > 0 ? configured : ["default"]) {
      const reporter = await makeReporter(vitest, each, script);
      vitest.reporters.push(reporter);
      await reporter.onInit?.(vitest);
    }
  }

  /** `inherited` is the failure of a hook around the task, which keeps its tests from running. */
  record(file, task, title, inherited) {
    const { state, errors } = task.result ?? {};
    const isLeftOut = task.mode === "skip" || task.mode === "todo";
    const result = (outcome) => this.run.result(file, title, outcome);

    if (task.tasks) {
      const isUnloaded = title.length === 0 && task.tasks.length === 0;
      const failure = state === "fail" && errors?.length > 0
        ? failureIn(errors, isUnloaded ? "load" : undefined)
        : undefined;
      if (failure) result(failure);
      for (const inner of task.tasks) this.record(file, inner, [...title, inner.name], failure ?? inherited);
    } else if (state === "pass") result({ status: task.fails ? "expected-failure" : "passed" });
    else if (state === "fail") result(failureIn(errors));
    else if (inherited && this.run.selection?.has(file, title) !== false) result(inherited);
    else if (isLeftOut || state === "skip") this.skipped.push([file, title]);
    else this.isIncomplete = true;
  }

  finish(errors = []) {
    const { run, vitest } = this;
    if (run.hasEnded) return;
    this.skipped = [];
    for (const file of vitest.state.getFiles()) {
      if (!file.result && file.mode !== "skip") this.isIncomplete = true;
      this.record(file.filepath, file, []);
    }
    // Once it bails out, Vitest calls the remaining tests skipped.
    const hasBailed = vitest.config.bail > 0 && vitest.state.getCountOfFailedTests() >= vitest.config.bail;
    for (const [file, title] of hasBailed ? [] : this.skipped) run.result(file, title, { status: "skipped" });

    for (const error of errors) if (error?.VITEST_TEST_PATH) run.result(error.VITEST_TEST_PATH, [], failureOf(error));
    const stray = errors.find((error) => !error?.VITEST_TEST_PATH);
    if (stray) run.end({ problem: `had an error outside its tests: ${stray.message}` });
    else if (hasBailed) run.end({ stoppedEarly: true });
    else run.end(this.isIncomplete ? { problem: "did not run all of its tests" } : {});
  }

  /** From Vitest 3. */
  onTestRunEnd(_modules, errors) {
    this.finish(errors);
  }

  /** Until Vitest 3. */
  onFinished(_files, errors) {
    this.finish(errors);
  }
}

exports.attach = (script) => {
  const { argv } = process;
  if (argv.slice(2).some((word, index) => RUNS_NO_TESTS.test(word) && (index === 0 || word.startsWith("-")))) return;
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const hasOwnReporters = argv.slice(0, end).some((word) => /^--reporter(=|$)/.test(word));
  const run = new Run("vitest");
  process[SHARED] = { run, script, hasOwnReporters, Reporter };
  argv.splice(end, 0, `--reporter=${join(__dirname, "vitest-reporter.mjs")}`);
};
