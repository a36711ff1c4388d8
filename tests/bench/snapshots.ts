import { join } from "node:path";
import { removeAll } from "../../plumbing/store/files.ts";
import * as library from "../../porcelain/mod.ts";
import { GIL, megabytesOnDisk, printRow, race, run, withMemory } from "./measure.ts";

const FIRST_SNAPSHOT_ROUNDS = 3;
const ROUNDS = 9;
const MEMORY_LIMIT_MB = 500;

/** Longer than any timestamp takes to settle, as between two tool calls of an agent. */
const pause = () => new Promise((resolve) => setTimeout(resolve, 100));

/** Saves, status and undo beside a shadow git repository on the same files. The targets are for `large`. */
export async function benchSnapshots(size, folder) {
  const repository = `${folder}.git`;
  // Without gc.auto=0, git would go on packing in the background while the others are timed.
  const settings = ["gc.auto=0", "user.name=bench", "user.email=bench@example.com"].flatMap((
    setting,
  ) => ["-c", setting]);
  const git = (...args) => run(folder, ["git", `--git-dir=${repository}`, "--work-tree=.", ...settings, ...args]);
  const gil = (...args) => run(folder, [GIL, ...args]);
  const commit = async () => {
    await git("add", "-A");
    await git("commit", "--quiet", "--message=save");
  };
  const target = (atLeast) => (size === "large" ? { atLeast } : {});

  const peaks = [];
  const first = await race(FIRST_SNAPSHOT_ROUNDS, {
    peer: {
      async before() {
        [repository, join(folder, ".gil")].forEach(removeAll);
        await git("init", "--quiet");
        await run(folder, ["sync"]);
      },
      work: commit,
    },
    gil: {
      before: () => run(folder, ["sync"]),
      work: async () => peaks.push((await withMemory(folder, [GIL, "save"])).megabytes),
    },
  });
  printRow(`First snapshot, ${size}`, first, "git add, commit", target(4));
  printRow(`Its peak memory, ${size}`, { gil: Math.max(...peaks), peer: MEMORY_LIMIT_MB }, "limit", {
    ...target(1),
    unit: "MB",
  });
  const sizes = { gil: await megabytesOnDisk(join(folder, ".gil")), peer: await megabytesOnDisk(repository) };
  printRow(`Store and cache on disk, ${size}`, sizes, "git", { ...target(2), unit: "MB" });

  const status = { gil: () => gil("status"), library: () => library.status(folder), peer: () => git("status") };
  printRow(`Clean status, ${size}`, await race(ROUNDS, status), "git status", target(1));

  const sources = (await git("ls-files", "*.c")).trimEnd().split("\n");
  const dozen = Array.from({ length: 12 }, (_, index) => sources[Math.floor(index * sources.length / 12)]);
  async function edit() {
    for (const path of dozen) {
      Deno.writeTextFileSync(join(folder, path), `/* ${crypto.randomUUID()} */\n`, { append: true });
    }
    await pause();
  }
  const afterEdit = (works) =>
    Object.fromEntries(Object.entries(works).map(([name, work]) => [name, { before: edit, work }]));

  const saves = afterEdit({ gil: () => gil("save"), library: () => library.save(folder), peer: commit });
  printRow(`Snapshot of 12 changed files, ${size}`, await race(ROUNDS, saves), "git add, commit", target(1));

  const { save } = await library.save(folder);
  const restores = afterEdit({
    gil: () => gil("undo", save),
    library: () => library.undo(folder, { save }),
    async peer() {
      await git("reset", "--quiet", "--hard");
      await git("clean", "--quiet", "-fd");
    },
  });
  printRow(`Restore of 12 changed files, ${size}`, await race(ROUNDS, restores), "git reset, clean", target(1));
}
