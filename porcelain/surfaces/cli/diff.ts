import type { Command } from "../../../plumbing/cli/command.ts";
import { refusal } from "../../../plumbing/cli/refusal.ts";
import { openStore, type Store } from "../../../plumbing/store/store.ts";
import { lastRestore } from "../../../plumbing/worktree/saves.ts";
import { UNFINISHED_RESTORE } from "../../view/status.ts";
import { lookAt } from "../../workflows/experiment/look.ts";
import { baselineOf } from "../../workflows/experiment/status.ts";
import { compare } from "../../workflows/saves/diff.ts";
import { printComparison, STAT_FLAG } from "./comparison.ts";

function defaultStart(store: Store): string {
  const baseline = lookAt(store, (journey) => baselineOf(store, journey));
  if (baseline) return baseline.ref;
  throw refusal(
    "not-found",
    "Nothing has been saved yet, so there is nothing to compare with.",
    "Make a save with: gil save",
  );
}

export const diff: Command = {
  summary: "Show changes as a patch that git apply accepts",
  usage: "[FROM [TO]] [--stat]",
  example: "gil diff save:1 --stat",
  operands: [0, 2],
  flags: STAT_FLAG,
  explain: () =>
    "FROM is by default the experiment's baseline, or else the last save. TO is by default the files as they are.",
  async run(context) {
    const { args, place, err } = context;
    using store = openStore(place);
    const [from = defaultStart(store), to] = args.operands;
    if (lastRestore(store)?.isFinished === false) err.text(UNFINISHED_RESTORE);
    printComparison(context, await compare(store, from, to));
  },
};
