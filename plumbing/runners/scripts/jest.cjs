// Reports each Jest test. It joins the reporters in Jest's finished configuration, since `--reporters` would replace them.
const process = require("process");
const { Run, escapePattern, withoutForeignFrames } = require("./run.cjs");

let run;
let hasStarted = false;

function outcomeOf({ status, failing, failureMessages, failureDetails }) {
  if (status === "passed") return { status: failing ? "expected-failure" : "passed" };
  if (status !== "failed") return { status: "skipped" };
  const isAssertion = failureDetails?.[0]?.matcherResult || /^assert[.(]/.test(failureMessages[0]);
  return {
    status,
    kind: isAssertion ? "assertion" : undefined,
    message: withoutForeignFrames(failureMessages.join("\n")),
  };
}

class Reporter {
  constructor(globalConfig) {
    this.bail = globalConfig.bail;
    this.files = 0;
    hasStarted = true;
  }

  onTestResult(_test, { testFilePath, testResults, testExecError, failureMessage }) {
    this.files++;
    for (const test of testResults) run.result(testFilePath, [...test.ancestorTitles, test.title], outcomeOf(test));
    if (!testExecError) return;
    const message = withoutForeignFrames(failureMessage ?? testExecError.message).replace(/^.*failed to run.*\n+/, "");
    run.result(testFilePath, [], { status: "failed", kind: testResults.length > 0 ? "error" : "load", message });
  }

  onRunComplete(_contexts, { numTotalTestSuites }) {
    if (this.files >= numTotalTestSuites) run.end();
    else run.end(this.bail ? { stoppedEarly: true } : { problem: "did not run all of its files" });
  }
}

function narrowed({ globalConfig, configs }, selection) {
  const otherFiles = `^(?!(?:${[...selection.files.keys()].map(escapePattern).join("|")})$)`;
  const testNamePattern = globalConfig.testNamePattern || selection.namePattern();
  return {
    globalConfig: { ...globalConfig, testNamePattern, passWithNoTests: true },
    configs: configs.map((each) => ({ ...each, testPathIgnorePatterns: [...each.testPathIgnorePatterns, otherFiles] })),
  };
}

function instrumented(read) {
  const { listTests, reporters = [["default", {}]], passWithNoTests } = read.globalConfig;
  if (Run.current || listTests) return read;
  run = new Run("jest");
  // With no test to run, Jest exits before it makes its reporters. So does a global setup that calls exit.
  const hasSetup = [read.globalConfig, ...read.configs].some((config) => config.globalSetup);
  const mayHaveNoTests = !hasSetup || passWithNoTests || run.selection;
  process.on("exit", () => !hasStarted && mayHaveNoTests && run.end());

  const { globalConfig, configs } = run.selection ? narrowed(read, run.selection) : read;
  return { ...read, configs, globalConfig: { ...globalConfig, reporters: [...reporters, [__filename, {}]] } };
}

module.exports = Reporter;

module.exports.withReporter = (jestConfig) => {
  function readConfigs(...args) {
    const read = jestConfig.readConfigs(...args);
    return read.then ? read.then(instrumented) : instrumented(read);
  }
  return new Proxy({}, { get: (_, name) => (name === "readConfigs" ? readConfigs : jestConfig[name]) });
};
