import { indent, listPaths } from "../../../../plumbing/base/text.ts";
import type { Returned } from "../../../../plumbing/restore/return-to.ts";
import { renderChecks, selfJudgedLine } from "../../../view/check-report.ts";
import { renderProposal } from "../../../view/proposal.ts";
import { commandInLine, lines } from "../../../view/prose.ts";
import { renderReturned } from "../../../view/restore-result.ts";
import { ASSURANCE_WORDS } from "../../../view/status.ts";
import type { EventData, ExperimentEvent } from "../state/events.ts";

const NO_CHECKS = "It has no check, so a success will count only as your word. To add one, ask with: gil amend";
const UNATTENDED = "Unattended: approvals are relayed by the agent.";
const HOW_TO_COUNT = "If that is the code under test, let another command judge what it prints.";

function describeSuccess({ assurance, selfJudged = [], unmet }: EventData["success.assured"]): string {
  return lines(
    `The success is ${ASSURANCE_WORDS[assurance]}.`,
    selfJudged.map(selfJudgedLine),
    selfJudged.length > 0 && HOW_TO_COUNT,
    unmet.map((check) => `An acceptance check of the Chain does not pass yet: ${commandInLine(check)}`),
  );
}

function describe({ type, data }: ExperimentEvent, all: readonly ExperimentEvent[]): string | false {
  switch (type) {
    case "project.started":
      return `Started with the files stored as ${data.baseline.ref}.${data.unattended ? ` ${UNATTENDED}` : ""}`;
    case "snapshot.taken":
      return `Stored the files as ${data.ref}.`;
    case "chain.opened":
      return `Opened ${data.ref}.`;
    case "cycle.opened":
      return `Opened ${data.ref} (${data.kind}).`;
    case "step.opened": {
      const hasClosed = all.some((event) => event.type === "step.closed" && event.data.ref === data.ref);
      return !hasClosed && `Opened ${data.ref} (${data.kind}).`;
    }
    case "step.closed": {
      const isUnchecked = data.kind === "define" && !all.some((event) => event.type === "checks.observed");
      return lines(`Closed ${data.ref} (${data.kind}).`, isUnchecked && NO_CHECKS);
    }
    case "cycle.closed":
    case "chain.closed":
      return `Closed ${data.ref} as a ${data.report.verdict}.`;
    case "checks.observed":
      return lines(
        data.on === "entry" ? "gil ran the checks before any change:" : "gil ran the checks:",
        indent(renderChecks(data.run.report, true)),
      );
    case "success.assured":
      return describeSuccess(data);
    case "approval.requested":
      return lines("Waiting for approval.", indent(renderProposal(data.proposal)));
    case "approval.answered":
      return data.approved ? "Approved." : "Rejected.";
    case "approval.relayed":
      return `${data.approved ? "Approved" : "Rejected"} (relayed by the agent).`;
    case "changes.adopted":
      return "Adopted the outside changes into the baseline.";
    case "revisit.made":
      return lines(
        `Went back to ${data.target}. What was learnt in ${data.from} is kept: gil context`,
        data.conflicts.length > 0 &&
          `An adopted change did not fit, so the adopted file was kept whole: ${listPaths(data.conflicts)}`,
      );
    default:
      return false;
  }
}

/** What a move's events did, in order. A Step that opened and closed in the same move is mentioned once. */
export function describeEvents(events: readonly ExperimentEvent[], restored: Returned | null): string[] {
  const described = [
    ...events.map((event) => describe(event, events)),
    restored && renderReturned(restored, "Restored"),
  ];
  return described.filter((line) => typeof line === "string");
}
