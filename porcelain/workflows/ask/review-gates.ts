import type { CheckedCitation, Gate, Objection } from "../../../plumbing/model/checked-answer.ts";
import { ANSWER, type Draft, renderDraft } from "../../../plumbing/model/nodes/answer.ts";
import { REVIEW_ANSWER } from "../../../plumbing/model/nodes/review-answer.ts";
import { REVIEW_EVIDENCE } from "../../../plumbing/model/nodes/review-evidence.ts";
import { oneLine } from "../../view/prose.ts";
import { checkCitation, describeInvalidCitations, sourcesOf } from "./citations.ts";
import type { EventData, NodeName } from "./events.ts";
import type { Evidence } from "./gather-evidence.ts";
import { pathsIn } from "./tool-results.ts";
import type { Turn } from "./turn.ts";

const MOST_REJECTIONS = 3;

export interface CheckedDraft {
  readonly seq: number;
  readonly draft: Draft;
  /** For each statement. */
  readonly citations: readonly (readonly CheckedCitation[])[];
}

interface Rejection extends Objection {
  readonly needsEvidence: boolean;
}

type Route = EventData["route.applied"];

/** Takes a turn through the four nodes. A gate that is used up stays in `objections`, whatever happens afterwards. */
export class Gates {
  readonly rejections: Record<Gate, number> = { "review-evidence": 0, "review-answer": 0 };
  readonly objections: Objection[] = [];

  constructor(private readonly turn: Turn, private readonly evidence: Evidence) {}

  async pass(): Promise<CheckedDraft> {
    if (!this.turn.request.thorough && await this.evidence.readNamedFiles()) {
      this.#route("gather", "review-evidence", "code", "the question's files were retained whole");
      this.#route("review-evidence", "answer", "code", "the question's files were retained whole");
    } else await this.#gather();
    return await this.#answer();
  }

  async #gather(): Promise<void> {
    const { turn } = this;
    while (true) {
      await this.evidence.gather();
      if (this.#isExhausted("review-evidence")) return this.#route("gather", "answer", "code", "the gate is used up");
      this.#route("gather", "review-evidence", "code", "the round ended");

      const { verdict, reason } = await turn.call(REVIEW_EVIDENCE, { question: turn.request.question });
      turn.record("evidence.reviewed", turn.attach(`${verdict}: ${oneLine(reason)}`));
      if (verdict === "permit") return this.#route("review-evidence", "answer", "model", "permitted");
      if (!this.#reject({ gate: "review-evidence", by: "model", reason })) {
        return this.#route("review-evidence", "answer", "code", "the gate is used up");
      }
      this.#route("review-evidence", "gather", "model", "rejected");
    }
  }

  async #answer(): Promise<CheckedDraft> {
    let last: { readonly state: string; readonly rejection: Rejection } | undefined;
    while (true) {
      const checked = await this.#draft();
      // The same words may be right after all, once there is new evidence for them.
      const state = JSON.stringify([checked.draft, this.evidence.successes]);
      if (state === last?.state) {
        this.#object(last.rejection);
        return this.#deliver(checked, "code", "the draft is unchanged");
      }
      const rejection = this.#checkCitations(checked) ?? await this.#review(checked);
      if (!rejection) return this.#deliver(checked, "model", "permitted");
      if (!this.#reject(rejection)) return this.#deliver(checked, "code", "the gate is used up");

      last = { state, rejection };
      this.#route("review-answer", rejection.needsEvidence ? "gather" : "answer", rejection.by, "rejected");
      if (rejection.needsEvidence) await this.#gather();
    }
  }

  async #draft(): Promise<CheckedDraft> {
    const { turn, evidence } = this;
    const paths = [...new Set(pathsIn(evidence.retained))];
    const draft = await turn.call(ANSWER, { question: turn.request.question, paths });
    const seq = turn.record("answer.drafted", turn.attach(`\n${renderDraft(draft)}`));
    const citations = draft.statements.map((each) =>
      each.citations.map((one) => checkCitation(evidence.retained, one))
    );
    turn.record("citations.checked", { draft: seq, valid: citations.flat().map(({ valid }) => valid) });
    return { seq, draft, citations };
  }

  /** The reason repeats where the model pointed, so it is recorded as a claim, although code found the fault. */
  #checkCitations({ citations }: CheckedDraft): Rejection | undefined {
    const reason = describeInvalidCitations(citations);
    if (!reason) return undefined;
    this.turn.record("answer.reviewed", this.turn.attach(`reject: ${reason}`));
    const hasNothingToCite = this.evidence.retained.length === 0;
    return { gate: "review-answer", by: "code", reason, needsEvidence: hasNothingToCite };
  }

  async #review({ draft }: CheckedDraft): Promise<Rejection | undefined> {
    const { turn, evidence } = this;
    const sources = draft.statements.flatMap(({ citations }) =>
      citations.flatMap((one) => sourcesOf(evidence.retained, one))
    );
    this.#route("answer", "review-answer", "code", "every citation matches");
    const review = await turn.call(REVIEW_ANSWER, { draft, cited: sources.map(({ record }) => record) });

    const { statementsAtFault, missingEvidence = false } = review;
    const faults = [...new Set(statementsAtFault)];
    // A permit that names a fault is no permit.
    const verdict = faults.length > 0 || missingEvidence ? "reject" : review.verdict;
    const reason = oneLine(review.reason) + (faults.length > 0 ? ` (At fault: statement ${faults.join(", ")}.)` : "");
    turn.record("answer.reviewed", turn.attach(`${verdict}: ${reason}`));
    if (verdict === "reject") return { gate: "review-answer", by: "model", reason, needsEvidence: missingEvidence };
  }

  #isExhausted(gate: Gate): boolean {
    return this.rejections[gate] === MOST_REJECTIONS;
  }

  /** Whether there may be another try. */
  #reject(objection: Objection): boolean {
    this.rejections[objection.gate]++;
    if (this.#isExhausted(objection.gate)) this.#object(objection);
    return !this.#isExhausted(objection.gate);
  }

  #object({ gate, by, reason }: Objection): void {
    this.objections.push({ gate, by, reason });
  }

  #deliver(checked: CheckedDraft, by: Route["by"], why: string): CheckedDraft {
    this.#route("review-answer", "delivery", by, why);
    return checked;
  }

  #route(from: NodeName, to: Route["to"], by: Route["by"], why: string): void {
    this.turn.record("route.applied", { from, to, by, why });
  }
}
