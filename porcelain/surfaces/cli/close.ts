import { indent } from "../../../plumbing/base/text.ts";
import type { Command } from "../../../plumbing/cli/command.ts";
import { lines } from "../../view/prose.ts";
import { renderFields } from "../../workflows/experiment/queries/render-form.ts";
import { guidanceFor } from "../../workflows/experiment/rules/guidance.ts";
import { closableAt } from "../../workflows/experiment/rules/route-open-close.ts";
import { positionOf } from "../../workflows/experiment/state/position.ts";
import { readStateIn } from "../../workflows/experiment/state/read-state.ts";
import { readReport, runMove } from "./run-move.ts";

export const close: Command = {
  summary: "Close the open Step, or else the Cycle or Chain, with its Report on standard input",
  usage: "< REPORT",
  example: "gil close < report.txt",
  explain: ({ place }) =>
    readStateIn(place, (state) => {
      const form = closableAt(positionOf(state))?.form;
      if (!form) return `Nothing is ready to close. ${guidanceFor(state).advice}`;
      return lines(`Now: ${form.title}. ${form.guidance ?? ""}`.trim(), indent(renderFields(form)));
    }),
  run: (context) => runMove(context, { kind: "close", report: readReport() }),
};
