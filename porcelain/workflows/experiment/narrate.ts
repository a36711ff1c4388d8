import { indent, listPaths } from "../../../plumbing/cli/text.ts";
import type { Returned } from "../../../plumbing/worktree/return-to.ts";
import { renderProposal } from "../../approval/proposal.ts";
import { renderChecks } from "../../view/check-report.ts";
import { lines, oneLine } from "../../view/prose.ts";
import { renderReturned } from "../../view/returned.ts";
import { ASSURANCE_WORDS } from "../../view/status.ts";
import type { ExperimentEvent } from "./events.ts";

const NO_CHECKS = "It has no check, so a success will count only as your word. To add one, ask with: gil amend";

/** What a move's events did, in order. A Step that opened and closed in the same move is told once. */
export function narrate(events: readonly ExperimentEvent[], restored: Returned | null): string[] {
  const closed = new Set(events.flatMap((event) => (event.type === "step.closed" ? event.data.ref : [])));
  const ranChecks = events.some(({ type }) => type === "checks.observed");

  function tell({ type, data }: ExperimentEvent): string | false {
    switch (type) {
      case "project.started":
        return `Started with the files stored as ${data.baseline.ref}.${
          data.unattended ? " Unattended: approvals are relayed by the agent." : ""
        }`;
      case "snapshot.taken":
        return `Stored the files as ${data.ref}.`;
      case "chain.opened":
        return `Opened ${data.ref}.`;
      case "cycle.opened":
        return `Opened ${data.ref} (${data.kind}).`;
      case "step.opened":
        return !closed.has(data.ref) && `Opened ${data.ref} (${data.kind}).`;
      case "step.closed":
        return lines(`Closed ${data.ref} (${data.kind}).`, data.kind === "define" && !ranChecks && NO_CHECKS);
      case "cycle.closed":
      case "chain.closed":
        return `Closed ${data.ref} as a ${data.report.verdict}.`;
      case "checks.observed":
        return lines(
          data.on === "entry" ? "gil ran the checks before any change:" : "gil ran the checks:",
          indent(renderChecks(data.run.report, true)),
        );
      case "success.assured":
        return lines(
          `The success is ${ASSURANCE_WORDS[data.assurance]}.`,
          data.unmet.map((check) => `An acceptance check of the Chain does not pass yet: ${oneLine(check)}`),
        );
      case "approval.requested":
        return lines("Waiting for approval.", indent(renderProposal(data.proposal)));
      case "approval.answered":
      case "approval.relayed":
        return `${data.approved ? "Approved" : "Rejected"}${
          data.channel === "relayed" ? " (relayed by the agent)" : ""
        }.`;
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

  return [...events.map(tell), restored && renderReturned(restored, "Restored")].filter((line) =>
    typeof line === "string"
  );
}
