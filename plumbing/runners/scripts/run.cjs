// One start of a JavaScript test runner: its report, and which tests it is to run.
// Tests replace functions and clocks, so what is needed later is taken now.
const { existsSync, mkdirSync, openSync, readFileSync, writeSync } = require("fs");
const { delimiter, dirname, join } = require("path");
const process = require("process");
const { inspect } = require("util");
const { parse, stringify } = JSON;

const FOLDER = dirname(__dirname);
const LONGEST_MESSAGE = 16000;
const LONGEST_PATTERN = 200000;

function setVariables(values) {
  for (const [name, value] of Object.entries(values)) {
    if (value) process.env[name] = value;
    else delete process.env[name];
  }
}

function variablesWithoutGil() {
  const settings = parse(readFileSync(join(FOLDER, "settings.json"), "utf8"));
  const { PATH = "", PYTHONPATH = "", NODE_OPTIONS = "", JAVA_HOME } = process.env;
  const without = (list, entry) => list.split(delimiter).filter((each) => each !== join(FOLDER, entry)).join(delimiter);
  return {
    PATH: without(PATH, "bin"),
    PYTHONPATH: without(PYTHONPATH, "python"),
    NODE_OPTIONS: NODE_OPTIONS.split(settings.preload).join("").trim(),
    JAVA_HOME: JAVA_HOME === join(FOLDER, "jdk") ? settings.java_home : JAVA_HOME,
    GIL_WRAPPED: "",
  };
}

function escapePattern(text) {
  return text.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&");
}

class Selection {
  constructor(runner) {
    const path = join(FOLDER, "only", `${runner}.json`);
    this.files = new Map(Object.entries(existsSync(path) ? parse(readFileSync(path, "utf8")) : {}));
    this.tests = new Set();
    this.groups = new Set();
    for (const [file, titles] of this.files) {
      for (const title of titles) {
        this.tests.add(stringify([file, ...title]));
        title.forEach((_, length) => this.groups.add(stringify([file, ...title.slice(0, length)])));
      }
    }
  }

  /** Whether it is selected, or is in a selected group, or holds a selected test. */
  has(file, title) {
    const path = [file, ...title];
    return this.groups.has(stringify(path)) ||
      path.some((_, last) => this.tests.has(stringify(path.slice(0, last + 1))));
  }

  /** Matches the full names of the selected tests, and of those inside them. Undefined if whole files have to run. */
  namePattern() {
    const titles = [...this.files.values()].flat();
    if (titles.some((title) => title.length === 0)) return undefined;
    const names = new Set(titles.map((title) => title.map(escapePattern).join(" (?:> )?")));
    const pattern = `^ ?(?:${[...names].join("|")})(?: |$)`;
    return pattern.length > LONGEST_PATTERN ? undefined : pattern;
  }
}

class Run {
  constructor(runner, { keepsVariables = false } = {}) {
    Run.current = this;
    const folder = join(FOLDER, "runs", `${runner}.${process.hrtime.bigint() / 1000n}.${process.pid}`);
    mkdirSync(folder);
    this.descriptor = openSync(join(folder, "events"), "a");
    this.selection = existsSync(join(FOLDER, "only")) ? new Selection(runner) : undefined;
    const cleaned = keepsVariables ? {} : variablesWithoutGil();
    this.variables = Object.fromEntries(Object.keys(cleaned).map((name) => [name, process.env[name]]));
    setVariables(cleaned);
  }

  result(unit, title, outcome) {
    const message = outcome.message?.slice(0, LONGEST_MESSAGE);
    if (!this.hasEnded) writeSync(this.descriptor, `${stringify({ unit, title, ...outcome, message })}\n`);
  }

  /** `ending` may have `stoppedEarly` or `problem`. */
  end(ending = {}) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    writeSync(this.descriptor, `${stringify({ end: true, ...ending })}\n`);
    setVariables(this.variables);
    Run.current = undefined;
  }
}

/** While one is under way, any other runner in this process was started by its tests. */
Run.current = undefined;

function withoutForeignFrames(stack) {
  return stack.replace(/\n\s+at .*(?:node:|node_modules|<anonymous>\)).*/g, "").split("\n")
    .filter((line) => !line.includes(FOLDER)).join("\n");
}

/** The outcome for something thrown, which may have been copied from another process. */
function failureOf(error, kind) {
  if (typeof error?.message !== "string") return { status: "failed", kind, message: inspect(error) };
  const exception = `${error.name ?? "Error"}: ${error.message}`;
  const stack = typeof error.stack === "string" ? withoutForeignFrames(error.stack) : "";
  const isAssertion = /Assertion/.test(error.name) || error.code === "ERR_ASSERTION" || "matcherResult" in error;
  const message = stack.includes(error.message) ? stack : `${exception}\n${stack}`;
  return { status: "failed", kind: kind ?? (isAssertion ? "assertion" : undefined), exception, message };
}

module.exports = { Run, escapePattern, failureOf, withoutForeignFrames };
