import type { Command } from "../../../plumbing/cli/command.ts";
import { refusal } from "../../../plumbing/cli/refusal.ts";
import { columns, encode, quotePath } from "../../../plumbing/cli/text.ts";
import { openStore, type Store } from "../../../plumbing/store/store.ts";
import { CHANGE_LETTERS, summarizeChanges } from "../../../plumbing/store/tree-diff.ts";
import { lastRestore } from "../../../plumbing/worktree/saves.ts";
import { lines } from "../../view/prose.ts";
import { UNFINISHED_RESTORE } from "../../view/status.ts";
import { lookAt } from "../../workflows/experiment/look.ts";
import { baselineOf } from "../../workflows/experiment/status.ts";
import { compare, type DiffSummary, summarize } from "../../workflows/saves/diff.ts";

function defaultStart(store: Store): string {
  const baseline = lookAt(store, (journey) => baselineOf(store, journey));
  if (baseline) return baseline.ref;
  throw refusal(
    "not-found",
    "Nothing has been saved yet, so there is nothing to compare with.",
    "Make a save with: gil save",
  );
}

function renderStat({ changes }: DiffSummary): string {
  const rows = changes.map(({ path, change, binary, added, removed }): [string, string] => {
    return [`${CHANGE_LETTERS[change]} ${quotePath(path)}`, binary ? "binary" : `+${added} -${removed}`];
  });
  return lines(columns(rows), summarizeChanges(changes));
}

export const diff: Command = {
  summary: "Show changes as a patch that git apply accepts",
  usage: "[FROM [TO]] [--stat]",
  example: "gil diff save:1 --stat",
  operands: [0, 2],
  flags: { stat: { help: "List the changed paths and count their lines" } },
  explain: () =>
    "FROM is by default the experiment's baseline, or else the last save. TO is by default the files as they are.",
  async run({ args, place, out, err }) {
    using store = openStore(place);
    const [from = defaultStart(store), to] = args.operands;
    if (lastRestore(store)?.isFinished === false) err.text(UNFINISHED_RESTORE);
    const comparison = await compare(store, from, to);
    if (args.has("stat") || out.framing.json) return out.result(summarize(comparison, !args.has("stat")), renderStat);

    for (const patch of comparison.patches) {
      if (!out.isTerminal) { for (const piece of patch.pieces()) out.bytes(encode(piece)); }
      else out.text(patch.isBinary ? `Binary file ${quotePath(patch.path)} differs` : patch.text().slice(0, -1));
    }
  },
};
