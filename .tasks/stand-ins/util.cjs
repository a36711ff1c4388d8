/** `node:util`, for the built program. The library takes a moment to load, and most calls of `gil status` have no arguments. */
exports.parseArgs = (config) =>
  config.args.length === 0 ? { tokens: [] } : require("@pkgjs/parseargs").parseArgs(config);
