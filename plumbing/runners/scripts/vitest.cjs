// Reports each Vitest test. It joins the reporters that Vitest has made, since `--reporter` would replace them.
const Module = require("module");
const process = require("process");
const { pathToFileURL } = require("url");
const { Run, failureOf } = require("./run.cjs");
const { withHandover } = require("./vitest-hook.cjs");

const RUNS_NO_TESTS = /^(bench|init|list|complete|--version|-v|--help|-h|--clearCache|--merge-?[rR]eports.*)$/;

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
  constructor(vitest) {
    this.vitest = vitest;
    this.run = new Run("vitest");
    if (this.run.selection) narrow(vitest, this.run.selection);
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

function addReporter({ prototype }) {
  const { report } = prototype;
  prototype.report = function (event, ...rest) {
    if (event === "onInit" && !Run.current) this.reporters.push(new Reporter(this));
    return report.call(this, event, ...rest);
  };
}

exports.attach = () => {
  const words = process.argv.slice(2);
  if (words.some((word, index) => RUNS_NO_TESTS.test(word) && (index === 0 || word.startsWith("-")))) return;
  const hooks = Module.registerHooks?.({ load: (url, context, next) => withHandover(url, next(url, context)) });
  // Before Node.js 22.15, a hook has to run on a thread of its own.
  if (!hooks) Module.register?.("./vitest-hook.cjs", pathToFileURL(__filename));
  process[Symbol.for("gil.vitest")] = (Vitest) => {
    hooks?.deregister();
    addReporter(Vitest);
  };
};
