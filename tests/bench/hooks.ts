import { join } from "node:path";
import { sleep } from "../../plumbing/base/async.ts";
import { removeAll } from "../../plumbing/base/files.ts";
import { PAUSE_MS } from "./edits.ts";
import { GIL, printRow, race, run } from "./measure.ts";

const ROUNDS = 9;

/** The hook before a tool call, beside one that commits to a shadow git repository. The targets are for `large`. */
export async function benchHooks(size, folder) {
  const repository = `${folder}.shadow`;
  const env = { GIT_DIR: repository, GIT_WORK_TREE: folder };
  const commit = "git -c gc.auto=0 -c user.name=bench -c user.email=bench@example.com commit --quiet --message=save";
  const stdin = JSON.stringify({ cwd: folder, hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: {} });
  // Hosts run a hook through a shell.
  const hooks = {
    gil: () => run(folder, ["sh", "-c", '"$0" hook PreToolUse', GIL], { stdin }),
    peer: () => run(folder, ["sh", "-c", `git add -A && { git diff --cached --quiet || ${commit}; }`], { env }),
  };
  await run(folder, ["git", "init", "--quiet"], { env });
  await run(folder, [GIL, "save"]);
  const target = size === "large" ? { atLeast: 1 } : {};
  printRow(`Hook with nothing changed, ${size}`, await race(ROUNDS, hooks), "git add, diff", target);

  const file = join(folder, "edited-by-an-agent.txt");
  async function before() {
    Deno.writeTextFileSync(file, crypto.randomUUID());
    await sleep(PAUSE_MS);
  }
  const edited = { gil: { before, work: hooks.gil }, peer: { before, work: hooks.peer } };
  printRow(`Hook after one edit, ${size}`, await race(ROUNDS, edited), "git add, diff, commit", target);
  [file, repository].forEach(removeAll);
}
