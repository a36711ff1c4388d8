import { columns } from "../../../plumbing/cli/text.ts";
import { lines } from "../../view/prose.ts";
import { ANSWER_FORM, CHAIN_FORM, CYCLE_FORM, type FieldRule, type Form, stepForm, TARGET_NODE } from "./grammar.ts";
import type { Journey } from "./model.ts";
import type { Position } from "./position.ts";
import { formsFrom } from "./route.ts";
import { placeholderOf, shortName } from "./validate.ts";

const HOW_TO_WRITE = "# Replace each <...>. Write for a reader who was not there, with no undefined abbreviations.";

function namesWhere(form: Form, ...needs: FieldRule["need"][]): string[] {
  return Object.keys(form.fields).filter((name) => needs.includes(form.fields[name].need));
}

function renderForm(form: Form): string {
  const optional = namesWhere(form, "optional");
  const remarks = [form.guidance, optional.length > 0 && `Optional: ${optional.join(", ")}.`].filter(Boolean);
  return lines(
    ["#", `${form.title}.`, ...remarks].join(" "),
    namesWhere(form, "required", "suggested").map((name) => `${shortName(name)}: ${placeholderOf(form.fields[name])}`),
  );
}

/** A command that is ready to fill in and run. */
export function renderCommand(command: string, forms: readonly Form[], otherWays: readonly string[] = []): string {
  return lines(`${command} <<'END'`, HOW_TO_WRITE, forms.map(renderForm), otherWays.map((way) => `# ${way}`), "END");
}

/** Every field of a form, for `--help` and the Manual. */
export function renderFields(form: Form): string {
  const needs = { required: "required", suggested: "optional", optional: "optional", derived: "filled in" };
  return columns(
    Object.entries(form.fields).map(([name, { need, help }]) => [shortName(name), `${needs[need].padEnd(9)}  ${help}`]),
  );
}

function requiredOf(forms: readonly Form[]): string {
  return forms.flatMap((form) => namesWhere(form, "required")).map(shortName).join(", ");
}

/** The usual Report at a position, with a line for each other way. Null where the next move is not a Report. */
export function formAt(position: Position, journey: Journey): string | null {
  const interview = formsFrom("interview", "question", false);
  const form = (forms: readonly Form[], otherWays?: readonly string[]): string =>
    renderCommand("gil next", forms, otherWays);

  switch (position.at) {
    case "unstarted":
    case "between-chains":
      return form(interview);
    case "waiting":
      return journey.project.unattended ? form([ANSWER_FORM]) : null;
    case "revisit-declared":
      return null;
    case "cycle-closable":
      return form([CYCLE_FORM]);
    case "chain-closable":
      return form([CHAIN_FORM]);
    case "between-cycles":
      return form(formsFrom("experiment", "define", false), [
        `For an Interview instead, give: ${requiredOf(interview)}.`,
      ]);
    case "step-open":
    case "between-steps": {
      const isOpen = position.at === "step-open";
      const step = isOpen ? position.step.kind : position.legal.at(-1)!;
      const forms = formsFrom(position.cycle, step, isOpen);
      const concludes = forms.includes(stepForm("experiment", "outcome"));
      const again = `To try again from these files, replace Outcome and Cycle Report with: ${
        requiredOf(formsFrom("experiment", "hypothesis", false))
      }.`;
      const back = `To fail but stay in this Cycle, replace handoff_summary with "${TARGET_NODE}: S1".`;
      const ask = `To ask more first, put before it: ${requiredOf(interview.slice(0, -1))}.`;
      const canTryAgain = concludes && !(isOpen && step === "outcome");
      return form(forms, [
        ...(canTryAgain ? [again] : []),
        ...(concludes ? [back] : []),
        ...(!isOpen && step === "synthesis" ? [ask] : []),
      ]);
    }
  }
}
