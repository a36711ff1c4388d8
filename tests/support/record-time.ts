/** Preloaded before each test file. Adds the file's seconds, loading included, to the file that `TEST_TIMES` names. */
import { relative } from "node:path";
import { fileURLToPath } from "node:url";

const startedAt = performance.now();

addEventListener("unload", () => {
  const seconds = (performance.now() - startedAt) / 1000;
  const file = relative(".", fileURLToPath(Deno.mainModule));
  Deno.writeTextFileSync(Deno.env.get("TEST_TIMES")!, `${seconds.toFixed(1).padStart(6)} s  ${file}\n`, {
    append: true,
  });
});
