import { quotePath } from "../base/text.ts";
import type { Flag } from "../cli/arguments.ts";
import type { Command } from "../cli/command.ts";
import { chooseConfinement, chooseWorkspace, isConfined } from "../sandbox/process/events.ts";
import { protectFromGit } from "../store/protect-from-git.ts";
import { ensureStore } from "../store/store.ts";

export const NO_SANDBOX_FLAG: Record<string, Flag> = {
  "no-sandbox": { help: "Run checks unconfined, in a scratch copy. For a person, where there is no sandbox" },
};

export const init: Command = {
  summary: "Create an empty store",
  usage: "[--no-sandbox | --sandbox] [--workspace copy|auto]",
  example: "gil init",
  flags: {
    ...NO_SANDBOX_FLAG,
    "sandbox": { help: "Go back to running checks in the sandbox" },
    "workspace": { value: "copy|auto", help: "Always give checks a copy of the files, or an overlay where that works" },
  },
  run({ args, place, out }) {
    if (args.has("no-sandbox") && args.has("sandbox")) throw args.misuse("Give --sandbox or --no-sandbox, not both.");
    const workspace = args.choice("workspace", ["copy", "auto"]);
    using store = ensureStore(place);
    protectFromGit(store);
    if (args.has("no-sandbox") || args.has("sandbox")) chooseConfinement(store, args.has("sandbox"));
    if (workspace) chooseWorkspace(store, workspace);
    out.text(`The store is ${quotePath(`${store.root}/.gil`)}.${isConfined(store) ? "" : " Checks run unconfined."}`);
  },
};
