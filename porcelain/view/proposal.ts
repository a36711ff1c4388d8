import { formatDuration } from "../../plumbing/base/duration.ts";
import { indent } from "../../plumbing/base/text.ts";
import { type Check, describeCheck } from "../../plumbing/checks/check.ts";
import { lines, oneLine, paragraphs, quoted } from "./prose.ts";

/** What the person is asked to agree to. */
export interface ProposalView {
  readonly heading: string;
  readonly statement: string;
  readonly checks: readonly Check[] | null;
  readonly replacedChecks: readonly Check[];
  readonly mounts: readonly string[];
  readonly env: readonly string[];
  readonly protect: readonly string[];
  readonly unprotect: readonly string[];
  readonly repin?: readonly string[];
}

/** A proposal as it is put to the person. An answer counts only for the same digest. */
export interface ApprovalPrompt extends ProposalView {
  readonly digest: string;
  /** How the pinned files would change. */
  readonly pinnedDiff: string;
  /** What to judge it by, in gil's words. */
  readonly background: readonly string[];
}

export const EDITED_BEFORE = "Tests were edited since the last commit or save. Approving makes them the agreed tests.";

function checkLine(check: Check): string {
  return describeCheck(check) + (check.timeoutMs ? ` (within ${formatDuration(check.timeoutMs)})` : "");
}

export function renderProposal(proposal: ProposalView): string {
  const list = (title: string, items: readonly string[]): string | false =>
    items.length > 0 && lines(title, indent(lines(items.map((item) => oneLine(item)))));
  return lines(
    proposal.heading,
    quoted(proposal.statement),
    list("These commands must pass:", (proposal.checks ?? []).map(checkLine)),
    list("They replace:", proposal.replacedChecks.map(checkLine)),
    list("For the rest of the project, checks may also read these paths:", proposal.mounts),
    list("For the rest of the project, checks also get these variables:", proposal.env),
    list("These paths are also pinned:", proposal.protect),
    list("These are pinned as they are now:", proposal.repin ?? []),
    list(
      "For the rest of the project, these paths are not pinned, so the agent may change them freely:",
      proposal.unprotect,
    ),
  );
}

export function renderApprovalPrompt(question: ApprovalPrompt): string {
  return paragraphs(
    lines(renderProposal(question), question.background),
    question.pinnedDiff && lines("The files that judge the work change like this:", quoted(question.pinnedDiff)),
  );
}
