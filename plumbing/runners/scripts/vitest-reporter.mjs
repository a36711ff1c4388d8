// What `--reporter` names. The reporter itself is in vitest.cjs.
import process from "node:process";

export default process[Symbol.for("gil.vitest")].Reporter;
