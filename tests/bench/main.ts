/** Usage: deno task bench [CORPUS] [--only PART]. Prints the table in `manual/performance.md`. The corpus is never changed. */
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { removeAll } from "../../plumbing/store/files.ts";
import { benchSmallCheck } from "./checks.ts";
import { ensureCorpus } from "./corpus.ts";
import { benchHooks } from "./hooks.ts";
import { printHeading, run } from "./measure.ts";
import { benchMonitor } from "./monitor.ts";
import { peers } from "./peers.ts";
import { benchProtocol } from "./protocol.ts";
import { benchRun, benchTasks } from "./runs.ts";
import { benchSearch } from "./search.ts";
import { benchSnapshots } from "./snapshots.ts";
import { benchUntuned, UNTUNED } from "./untuned.ts";
import { benchTransfer, benchWorkers } from "./workers.ts";

const { values, positionals } = parseArgs({
  options: { only: { type: "string", multiple: true } },
  allowPositionals: true,
});
const corpus = resolve(Deno.env.get("INIT_CWD") ?? ".", positionals[0] ?? join(tmpdir(), "gil-corpus"));
const isWanted = (part) => values.only?.includes(part) ?? true;
const sizes = ["large", "medium", "small"].filter(isWanted);
if (sizes.length > 0 || isWanted("monitor")) await ensureCorpus(corpus);

const scratch = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "gil-bench-" }));
Deno.env.set("XDG_STATE_HOME", join(scratch, "state"));

try {
  const { versions } = await peers();
  console.log(
    `${navigator.hardwareConcurrency} cores, Linux ${Deno.osRelease()}, Deno ${Deno.version.deno}, ${versions}\n`,
  );
  printHeading();
  for (const size of sizes) {
    const folder = join(scratch, size);
    const source = join(corpus, size);
    await run("/", ["cp", "-a", source, folder]);
    await benchSnapshots(size, folder);
    await benchHooks(size, folder);
    await benchRun(size, folder, source);
    if (size === "medium") await benchTasks(folder, source);
    if (size === "small") await benchSmallCheck(folder, scratch);
    if (size === "small") await benchProtocol(folder, scratch);
    await benchSearch(size, folder);
    if (size !== "small") await benchTransfer(size, folder);
  }
<<<<<<< Updated upstream
  if (isWanted("monitor")) await benchMonitor(join(corpus, "small"), scratch);
=======
  if (isWanted("workers")) await benchWorkers(scratch);
>>>>>>> Stashed changes
  for (const name of UNTUNED.filter(isWanted)) await benchUntuned(name, scratch);
} finally {
  removeAll(scratch);
}
