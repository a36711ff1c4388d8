import { listPaths } from "../../plumbing/base/text.ts";
import type { BriefOutcome, CheckReport, SelfJudged } from "../../plumbing/checks/check-report.ts";
import { commandInLine, lines, quoted } from "./prose.ts";

export function outcomeLine({ check, passed, failure, value }: BriefOutcome): string {
  const details = [value !== null && `measured ${value}`, failure].filter(Boolean).join(" and ");
  return `${passed ? "PASS" : "FAIL"} ${commandInLine(check)}${details && `: ${details}`}`;
}

export function pinRemarks({ changedPins, addedConfiguration }: CheckReport): string[] {
  return [
    ...(changedPins.length > 0
      ? [`Pinned files were changed, so the checks also ran with them put back: ${listPaths(changedPins)}`]
      : []),
    ...(addedConfiguration.length > 0
      ? [`Runner configuration was added, so the checks also ran without it: ${listPaths(addedConfiguration)}`]
      : []),
  ];
}

export function selfJudgedLine({ check, scripts }: SelfJudged): string {
  return `Not counted, because it passes only with the change to ${listPaths(scripts)}: ${commandInLine(check)}`;
}

export function renderChecks(report: CheckReport, withOutput: boolean): string {
  return lines(
    report.checks.flatMap((outcome) => [outcomeLine(outcome), withOutput && outcome.output && quoted(outcome.output)]),
    pinRemarks(report),
    report.advice,
    report.sandbox === "unconfined" && "These checks ran unconfined, with no sandbox.",
  );
}
