// A module hook that hands Vitest's main class to vitest.cjs. No export or option leads to it in every version.
const { Buffer } = require("buffer");

function withHandover(url, loaded) {
  const source = url.includes("/vitest/dist/") && loaded.source ? Buffer.from(loaded.source).toString() : "";
  if (!/^(?:class Vitest|var Vitest = class) \{/m.test(source)) return loaded;
  return { ...loaded, source: `${source}\n;globalThis.process[Symbol.for("gil.vitest")]?.(Vitest);\n` };
}

exports.withHandover = withHandover;
exports.load = async (url, context, next) => withHandover(url, await next(url, context));
