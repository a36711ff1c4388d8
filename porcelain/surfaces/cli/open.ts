import { indent } from "../../../plumbing/base/text.ts";
import type { Command } from "../../../plumbing/cli/command.ts";
import type { Place } from "../../../plumbing/store/store.ts";
import { lines } from "../../view/prose.ts";
import { renderFields } from "../../workflows/experiment/queries/render-form.ts";
import { guidanceFor } from "../../workflows/experiment/rules/guidance.ts";
import { openableAt } from "../../workflows/experiment/rules/route-open-close.ts";
import { type StepKind, willFormFor } from "../../workflows/experiment/state/grammar.ts";
import { positionOf } from "../../workflows/experiment/state/position.ts";
import { readStateIn } from "../../workflows/experiment/state/read-state.ts";
import { readReport, runMove } from "./run-move.ts";

function isVerifyNext(place: Place): boolean {
  return readStateIn(place, (state) => openableAt(positionOf(state)).includes("verify"));
}

export const open: Command = {
  summary: "Open one Step, Cycle or Chain, with a Step's Will on standard input",
  usage: "[KIND] [< WILL]",
  example: "gil open question",
  operands: [0, 1],
  explain: ({ place }) =>
    readStateIn(place, (state) => {
      const position = positionOf(state);
      const legal = openableAt(position);
      if (legal.length === 0) return `Nothing can open now. ${guidanceFor(state).advice}`;
      return lines(
        `Now: ${legal.map((kind) => `gil open ${kind}`).join(" or ")}`,
        position.at === "between-steps" && [
          legal.includes("verify") ? "It needs a Will:" : "A Will is optional. If you give one:",
          indent(renderFields(willFormFor(legal[0] as StepKind))),
        ].join("\n"),
      );
    }),
  run(context) {
    const isExpected = !Deno.stdin.isTerminal() || isVerifyNext(context.place);
    return runMove(context, {
      kind: "open",
      node: context.args.operands[0],
      report: isExpected ? readReport("the Will") : "",
    });
  },
};
