import type { Command } from "../../../plumbing/cli/command.ts";
import { findStore } from "../../../plumbing/store/store.ts";
import { currentTree } from "../../../plumbing/watch/current-tree.ts";
import { renderDue } from "../../view/moved.ts";
import { dueIn, statusAndDue } from "../../workflows/experiment/queries/due.ts";
import { lookAt, lookFrom } from "../../workflows/experiment/state/look.ts";
import { readReport, runMove } from "./moved.ts";

export const next: Command = {
  summary: "Take a Report on standard input and move on; with none, print the form",
  usage: "[< REPORT]",
  example: "gil next",
  explain: ({ place }) => renderDue(lookFrom(place, dueIn)),
  async run(context) {
    const { place, out } = context;
    const report = Deno.stdin.isTerminal() ? "" : readReport();
    if (report.trim() !== "") return runMove(context, { kind: "next", report });
    using store = out.framing.json ? findStore(place) : undefined;
    if (!store) return out.result(lookFrom(place, dueIn), renderDue);
    const scan = await currentTree(store);
    out.json(lookAt(store, (journey) => statusAndDue(store, journey, scan)));
  },
};
