// Every Node.js process loads this as it starts. It attaches gil's plug-ins when a test runner appears.
// Its syntax is old, so that no version of Node.js fails to start.
const process = require("process");

function watchForNodeTest() {
  if (process.execArgv.includes("--test") || process.env.NODE_TEST_CONTEXT) require("./node.cjs").prepare();

  // node:test has no way to add a reporter that leaves the project's own as they are.
  const EventEmitter = require("events");
  const init = EventEmitter.init;
  EventEmitter.init = function () {
    init.apply(this, arguments);
    if (this.constructor && this.constructor.name === "TestsStream") require("./node.cjs").attach(this);
  };
}

function watchForJestAndMocha() {
  const Module = require("module");
  const load = Module._load;
  Module._load = function (request) {
    const loaded = load.apply(this, arguments);
    if (request === "jest-config") return require("./jest.cjs").withReporter(loaded);
    const isMocha = /mocha/.test(request) && typeof loaded === "function" && loaded.name === "Mocha" && loaded.Runner;
    if (isMocha) require("./mocha.cjs").attach(loaded);
    return loaded;
  };
}

function watchForVitest() {
  const script = process.argv[1] || "";
  if (/[\\/](\.bin[\\/]vitest|vitest[\\/](vitest\.mjs|dist[\\/]cli\.js))$/.test(script)) {
    require("./vitest.cjs").attach();
  }
}

const isSupported = parseInt(process.versions.node) >= 14 && !process.versions.deno && !process.versions.bun;
if (isSupported && require("worker_threads").isMainThread) {
  watchForNodeTest();
  watchForJestAndMocha();
  watchForVitest();
}
