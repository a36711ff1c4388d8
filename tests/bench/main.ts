/** Usage: deno task bench [CORPUS] [--only PART]. Prints the table in `manual/performance.md`. The corpus is never changed. */
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { removeAll } from "../../plumbing/store/files.ts";
import { benchSmallCheck, benchWarmCheck } from "./checks.ts";
import { ensureCorpus } from "./corpus.ts";
import { printHeading, run, timed } from "./measure.ts";
import { benchProtocol } from "./protocol.ts";
import { benchSnapshots } from "./snapshots.ts";

const { values, positionals } = parseArgs({
  options: { only: { type: "string", multiple: true } },
  allowPositionals: true,
});
const corpus = resolve(Deno.env.get("INIT_CWD") ?? ".", positionals[0] ?? join(tmpdir(), "gil-corpus"));
await ensureCorpus(corpus);

const scratch = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "gil-bench-" }));
Deno.env.set("XDG_STATE_HOME", join(scratch, "state"));
const isWanted = (part) => values.only?.includes(part) ?? true;

try {
  const git = (await run("/", ["git", "--version"])).trim();
  console.log(`${navigator.hardwareConcurrency} cores, Linux ${Deno.osRelease()}, Deno ${Deno.version.deno}, ${git}\n`);
  printHeading();
  for (const size of ["large", "medium", "small"].filter(isWanted)) {
    const folder = join(scratch, size);
    const copyTime = await timed(() => run("/", ["cp", "-a", join(corpus, size), folder]));
    await benchSnapshots(size, folder);
    if (size !== "small") {
      await benchWarmCheck(size, folder, copyTime);
    } else {
      await benchSmallCheck(folder, scratch);
      await benchProtocol(folder, scratch);
    }
  }
} finally {
  removeAll(scratch);
}
