// Reports each node:test test. Under `node --test` each file has a process of its own, which reports for itself:
// the parent never learns of the tests that a file had still to run when it exited.
const { createHook } = require("async_hooks");
const { ChildProcess } = require("child_process");
const { relative, resolve } = require("path");
const process = require("process");
const { fileURLToPath } = require("url");
const { Run, failureOf } = require("./run.cjs");

const { execArgv } = process;
const isIsolated = !/test-isolation[= ]none/.test(execArgv.join(" "));
const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
const isParent = !isChild && execArgv.includes("--test") && isIsolated;
const script = process.argv[1] ? resolve(process.argv[1]) : process.cwd();
const startFolder = process.cwd();

/** What is known of this process's tests. */
const state = {
  run: undefined,
  hasStream: false,
  hasPlan: false,
  hasResult: false,
  hasFailure: false,
  crash: undefined,
};

function begin() {
  state.run = new Run("node", { keepsVariables: isParent });
  process.on("uncaughtExceptionMonitor", (error) => state.crash = { error });
  process.on("exit", finish);
  if (state.run.selection) (isParent ? skipOtherFiles : skipOtherTests)(state.run.selection);
}

function finish(code) {
  const { run, hasStream, hasPlan, hasResult, hasFailure, crash } = state;
  const isUnfinished = hasStream && !hasPlan;
  if (isParent) return run.end(isUnfinished ? { problem: "started and did not finish" } : {});

  const exitCode = process.exitCode ?? code;
  if (crash && (!hasPlan || !hasFailure && exitCode)) {
    run.result(script, [], failureOf(crash.error, hasResult ? undefined : "load"));
  } else if (isUnfinished) {
    return run.end({ problem: `exited in ${script} before its tests had finished` });
  } else if (exitCode && !hasFailure) {
    run.result(script, [], { status: "failed", kind: "error", message: `It exited with status ${exitCode}.` });
  } else if (!hasResult && isChild) {
    run.result(script, [], { status: "passed" });
  }
  run.end();
}

function skipOtherFiles(selection) {
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const isTestFile = options.envPairs?.some((pair) => pair.startsWith("NODE_TEST_CONTEXT="));
    if (!isTestFile || options.args.some((each) => selection.files.has(resolve(each)))) {
      return spawn.call(this, options);
    }
    const nothing = process.platform === "win32" ? [options.file, "-e", "0"] : ["/bin/sh", "-c", ":"];
    const envPairs = options.envPairs.filter((pair) => !pair.startsWith("NODE_OPTIONS="));
    return spawn.call(this, { ...options, file: nothing[0], args: nothing, envPairs });
  };
}

function fileOf(location) {
  return location?.startsWith("file:") ? fileURLToPath(location) : location;
}

function unitOf(location) {
  return isChild ? script : fileOf(location) ?? script;
}

/** `--test-name-pattern` cannot be set from inside, and what it selects differs between versions. */
function skipOtherTests(selection) {
  function isLeftOut(test) {
    const title = [test.name];
    for (let group = test.parent; group.parent; group = group.parent) {
      // A test may rely on each of its subtests.
      if (group.constructor.name !== "Suite") return false;
      title.unshift(group.name);
    }
    return !selection.has(unitOf(test.loc?.file), title);
  }

  createHook({
    init(_id, type, _trigger, test) {
      if (type !== "Test" || test.constructor.name !== "Test") return;
      const { run } = test;
      test.run = function (...args) {
        if (this.parent && isLeftOut(this)) Object.assign(this, { fn() {}, skipped: true });
        return run.apply(this, args);
      };
    },
  }).enable();
}

function listen(stream) {
  const open = [];

  function outcomeOf({ skip, todo, expectFailure, details }, hasPassed, inner) {
    if (skip !== undefined && skip !== false && hasPassed) return { status: "skipped" };
    if (todo !== undefined && todo !== false || expectFailure && hasPassed) return { status: "expected-failure" };
    if (hasPassed) return { status: "passed" };
    const { error } = details;
    if (error?.failureType === "subtestsFailed" && inner) return inner;
    return failureOf(error?.cause instanceof Object ? error.cause : error);
  }

  function record(test, hasPassed) {
    const { nesting, name, details } = test;
    const outcome = outcomeOf(test, hasPassed, open[nesting]?.failure);
    state.hasResult = true;
    if (outcome.status === "failed") {
      state.hasFailure = true;
      if (open[nesting - 1]) open[nesting - 1].failure = open[nesting - 1].failure ?? outcome;
    }
    const isOnlyAGroup = details?.type === "suite" &&
      (outcome.status === "passed" || details.error?.failureType === "subtestsFailed");
    if (isOnlyAGroup) return;

    const unit = unitOf(test.file);
    const isFile = nesting === 0 && [unit, relative(startFolder, unit)].includes(name);
    const title = isFile ? [] : [...open.slice(0, nesting).map((group) => group.name), name];
    state.run.result(unit, title, { ...outcome, file: fileOf(test.file) });
  }

  stream.on("test:start", ({ nesting, name }) => open.splice(nesting, Infinity, { name }));
  stream.on("test:pass", (test) => record(test, true));
  stream.on("test:fail", (test) => record(test, false));
}

exports.prepare = begin;

exports.attach = (stream) => {
  if (state.hasStream || Run.current && !state.run) return;
  if (!state.run) begin();
  state.hasStream = true;
  // The stream is still being constructed, and Readable's own `on` needs it whole.
  const emitter = { on: (name, listener) => require("events").prototype.on.call(stream, name, listener) };
  emitter.on("test:plan", ({ nesting }) => state.hasPlan = state.hasPlan || nesting === 0);
  if (!isParent) listen(emitter);
};
