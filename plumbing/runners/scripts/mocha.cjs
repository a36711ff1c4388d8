// Reports each Mocha test, by listening to its runner beside the project's own reporter.
const { readFileSync } = require("fs");
const { resolve } = require("path");
const process = require("process");
const { Run, failureOf } = require("./run.cjs");

const DEFINES_TESTS = /\b(?:describe|context|suite|it|specify|test)(?:\.\w+)?\s*\(/;

const attached = new WeakSet();
/** The run of each Mocha instance that is not some test's own. */
const runs = new WeakMap();

function begin(mocha) {
  if (Run.current) return runs.get(mocha);
  const run = new Run("mocha");
  runs.set(mocha, run);
  if (!run.selection) return run;

  const first = new Set([mocha.options.file ?? []].flat().map((file) => resolve(file)));
  // A file with no tests is there to set things up for the others.
  const isSetup = (file) => first.has(file) || !DEFINES_TESTS.test(readFileSync(file, "utf8"));
  const isWanted = (file) => run.selection.files.has(file) || run.selection.files.size > 0 && isSetup(file);
  mocha.files = mocha.files.filter((file) => isWanted(resolve(file)));
  mocha.options.failZero = false;
  return run;
}

/** Loads one file at a time, to know which failed. Mocha stops there, but need not when only some tests are to run. */
function* loading(mocha, run) {
  const { files } = mocha;
  try {
    for (const file of files) {
      mocha.files = [file];
      yield (error) => {
        run.result(resolve(file), [], failureOf(error, "load"));
        if (run.selection) return void process.on("exit", () => process.exitCode = process.exitCode || 1);
        run.end({ stoppedEarly: files.length > 1 });
        throw error;
      };
    }
  } finally {
    mocha.files = files;
  }
}

function narrow(suite, selection) {
  suite.tests = suite.tests.filter((test) => selection.has(test.file, test.titlePath()));
  for (const inner of suite.suites) narrow(inner, selection);
}

function listen(runner, run, options) {
  // Mocha can fail a test after it has passed it, so nothing is written until the end.
  const outcomes = new Map();
  const failedHooks = [];
  const note = (test, outcome) => outcomes.get(test)?.status === "failed" || outcomes.set(test, outcome);

  runner.on("pass", (test) => note(test, { status: "passed" }));
  runner.on("pending", (test) => note(test, { status: "skipped" }));
  runner.on("fail", (test, error) => {
    if (test.type === "hook") failedHooks.push([test, failureOf(error)]);
    else note(test, failureOf(error));
  });

  function blameHook(hook, failure) {
    const before = outcomes.size;
    // In parallel mode, a suite is only a copy of its names.
    hook.parent.eachTest?.((test) => {
      const isSelected = runner._grep.test(test.fullTitle()) !== Boolean(runner._invert);
      if (isSelected && !outcomes.has(test)) note(test, failure);
    });
    if (outcomes.size === before) note({ file: hook.file, titlePath: () => hook.titlePath().slice(0, -1) }, failure);
  }

  runner.prependOnceListener("end", () => {
    for (const [hook, failure] of failedHooks) blameHook(hook, failure);
    for (const [test, outcome] of outcomes) {
      run.result(test.file ?? process.cwd(), test.titlePath(), options.dryRun ? { status: "skipped" } : outcome);
    }
    const hasFailure = [...outcomes.values()].some(({ status }) => status === "failed");
    const isIncomplete = outcomes.size < runner.total;
    if (hasFailure && (options.bail || isIncomplete)) run.end({ stoppedEarly: true });
    else run.end(isIncomplete ? { problem: "did not run all of its tests" } : {});
  });
}

exports.attach = (Mocha) => {
  const { prototype } = Mocha;
  if (attached.has(Mocha) || !prototype.run) return;
  attached.add(Mocha);
  const { loadFiles, loadFilesAsync, run: runTests } = prototype;

  prototype.loadFiles = function (done) {
    const run = begin(this);
    if (!run) return loadFiles.call(this, done);
    for (const onError of loading(this, run)) {
      try {
        loadFiles.call(this);
      } catch (error) {
        onError(error);
      }
    }
    done?.();
  };

  if (loadFilesAsync) {
    prototype.loadFilesAsync = async function (...args) {
      const run = begin(this);
      if (!run || this.files.length === 0) return loadFilesAsync.apply(this, args);
      for (const onError of loading(this, run)) await loadFilesAsync.apply(this, args).catch(onError);
    };
  }

  prototype.run = function (...args) {
    const run = begin(this);
    if (!run) return runTests.apply(this, args);
    // The reporter is made once the files are loaded, and before the first test starts.
    const { _reporter: Reporter, suite, options } = this;
    this._reporter = function (runner, ...rest) {
      if (run.selection) narrow(suite, run.selection);
      runner.total = runner.grepTotal(suite);
      listen(runner, run, options);
      return new Reporter(runner, ...rest);
    };
    try {
      return runTests.apply(this, args);
    } finally {
      this._reporter = Reporter;
    }
  };
};
