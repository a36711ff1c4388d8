import { indent } from "../../../plumbing/base/text.ts";
import type { Command } from "../../../plumbing/cli/command.ts";
import { lines } from "../../view/prose.ts";
import { renderFields } from "../../workflows/experiment/queries/forms.ts";
import { guidanceFor } from "../../workflows/experiment/rules/guidance.ts";
import { closableAt } from "../../workflows/experiment/rules/one-node.ts";
import { lookFrom } from "../../workflows/experiment/state/look.ts";
import { positionOf } from "../../workflows/experiment/state/position.ts";
import { readReport, runMove } from "./moved.ts";

export const close: Command = {
  summary: "Close the open Step, or else the Cycle or Chain, with its Report on standard input",
  usage: "< REPORT",
  example: "gil close < report.txt",
  explain: ({ place }) =>
    lookFrom(place, (journey) => {
      const form = closableAt(positionOf(journey))?.form;
      if (!form) return `Nothing is ready to close. ${guidanceFor(journey).advice}`;
      return lines(`Now: ${form.title}. ${form.guidance ?? ""}`.trim(), indent(renderFields(form)));
    }),
  run: (context) => runMove(context, { kind: "close", report: readReport() }),
};
