import { indent } from "../../../plumbing/base/text.ts";
import type { Command } from "../../../plumbing/cli/command.ts";
import { renderFields } from "../../workflows/experiment/queries/render-form.ts";
import { AMENDMENT_FORM } from "../../workflows/experiment/state/grammar.ts";
import { readReport, runMove } from "./run-move.ts";

export const amend: Command = {
  summary: "Ask the person to accept doubts, or to change the checks, the pins or what the sandbox grants",
  usage: "< REPORT",
  example: "printf 'reason: The test expects the old format\\nrepin: test/date.test.js\\n' | gil amend",
  explain: () => `Fields:\n${indent(renderFields(AMENDMENT_FORM))}`,
  run: (context) => runMove(context, { kind: "amend", report: readReport() }),
};
