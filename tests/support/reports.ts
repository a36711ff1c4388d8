import type { Moved } from "../../porcelain/mod.ts";
import { type Files, type Project, project, type ProjectOptions } from "./project.ts";

/** The fields of a Report. One that is undefined is left out. */
export type Report = Readonly<Record<string, string | readonly string[] | undefined>>;

/** Reports for each stop of `gil next`, to spread and override. */
export const INTERVIEW = {
  question: "What should change?",
  choices: "The importer, or the exporter",
  response: "The importer",
  interpretation: "Dates in the German form must import",
  unresolved: "Nothing",
  statement: "The importer accepts German dates",
};

export const HANDOFF = {
  lesson: "The files are German",
  reason: "The goal is agreed",
  handoff_summary: "Make dotted dates import",
};

export const HYPOTHESIS = {
  hypothesis: "The parser splits on slashes only",
  rationale: "Every rejected row has dots",
  guardrail: "A slash date stops importing",
  next_action: "Accept dots",
  done_when: "The change is saved",
};

export const DEFINE = { problem: "Dotted dates are rejected", success_condition: "They import", ...HYPOTHESIS };

export const VERIFY = { execution: "Changed the separator", result: "The sample imports" };

export const ANALYSIS = {
  hypothesis_fit: "It fits",
  problem_solved: "Yes",
  success_condition_met: "Yes",
  guardrail_triggered: "No",
  interpretation: "The separator was the cause",
};

export function conclusion(verdict: string, rest: Report = {}): Report {
  return {
    ...ANALYSIS,
    verdict,
    lesson: "Dates have three separators",
    reason: "It is settled",
    handoff_summary: "Done",
    ...rest,
  };
}

export function text(report: Report): string {
  return Object.entries(report)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${[value].flat().join("\n").replaceAll("\n", "\n  ")}\n`)
    .join("");
}

export function next(project: Project, report: Report): Promise<Moved> {
  return project.gil(["next"], text(report));
}

/** An unattended project whose goal is approved, ready for its first Experiment. */
export async function startedProject(
  files: Files = {},
  { synthesis = {}, ...options }: ProjectOptions & { synthesis?: Report } = {},
): Promise<Project> {
  const started = project(files, options);
  await started.gil(["start", "--unattended"]);
  await next(started, { ...INTERVIEW, ...synthesis });
  await next(started, { approved: "yes" });
  await next(started, HANDOFF);
  return started;
}
