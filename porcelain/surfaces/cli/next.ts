import type { Command } from "../../../plumbing/cli/command.ts";
import { findStore } from "../../../plumbing/store/store.ts";
import { renderDue } from "../../view/moved.ts";
import { dueIn } from "../../workflows/experiment/due.ts";
import { lookFrom } from "../../workflows/experiment/look.ts";
import { statusOf } from "../../workflows/experiment/status.ts";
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
    out.result({ ...(store && await statusOf(store)), ...lookFrom(place, dueIn) }, renderDue);
  },
};
