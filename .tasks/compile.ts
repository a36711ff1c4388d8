/** Makes `dist/gil`, one executable with the Manual inside. Arguments, such as `--target`, go to `deno compile`. */
import { build, deno, SCRIPTS } from "./build.ts";

await build();
await deno(
  ...["compile", "--allow-all", "--no-config", "--no-lock", "--no-check", "--no-npm", "--quiet"],
  ...["--include", "dist/manual", "--include", SCRIPTS],
  ...["--output", "dist/gil", ...Deno.args, `${SCRIPTS}/main.js`],
);
