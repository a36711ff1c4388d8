import type { Command } from "../../../plumbing/cli/command.ts";
import { findStore, type Place } from "../../../plumbing/store/store.ts";
import { lines } from "../../view/prose.ts";
import { formAt } from "../../workflows/experiment/forms.ts";
import { guidanceFor } from "../../workflows/experiment/guidance.ts";
import { lookFrom } from "../../workflows/experiment/look.ts";
import { positionOf } from "../../workflows/experiment/position.ts";
import { statusOf } from "../../workflows/experiment/status.ts";
import { readReport, runMove } from "./moved.ts";

function whatIsDue(place: Place): { advice: string; next: readonly string[]; form: string | null } {
  return lookFrom(place, (journey) => {
    const { advice, next } = guidanceFor(journey);
    return { advice, next, form: formAt(positionOf(journey), journey) };
  });
}

function renderDue({ advice, next, form }: ReturnType<typeof whatIsDue>): string {
  return lines(advice, form ?? `  ${next[0]}`);
}

export const next: Command = {
  summary: "Take a Report on standard input and move on; with none, print the form",
  usage: "[< REPORT]",
  example: "gil next",
  explain: ({ place }) => renderDue(whatIsDue(place)),
  async run(context) {
    const { place, out } = context;
    const report = Deno.stdin.isTerminal() ? "" : readReport();
    if (report.trim() !== "") return runMove(context, { kind: "next", report });
    using store = out.framing.json ? findStore(place) : undefined;
    out.result({ ...(store && await statusOf(store)), ...whatIsDue(place) }, renderDue);
  },
};
