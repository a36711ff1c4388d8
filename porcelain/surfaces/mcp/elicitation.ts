/** Puts a waiting proposal to the person through their host, which no model can answer for them. */
import {
  type ClientCapabilities,
  inputRequired,
  type InputRequiredResult,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { escapeControls } from "../../../plumbing/cli/text.ts";
import { renderQuestion } from "../../approval/proposal.ts";
import { renderMoved } from "../../view/moved.ts";
import { lines, paragraphs } from "../../view/prose.ts";
import { makeMove } from "../../workflows/experiment/driver.ts";
import { pendingQuestion } from "../../workflows/experiment/question.ts";
import type { Call, Reply } from "./tool.ts";

const KEY = "approval";
const [APPROVE, REJECT] = ["Approve", "Reject"];

/** Some hosts accept or decline a form without showing it. So the choice has no default, and only Reject rejects. */
const UNANSWERED = "The host brought no answer from the person, so the proposal is still waiting. Ask them to answer " +
  "in the Monitor (the monitor tool opens it), or to run gil approve in their own terminal.";

interface Asked {
  /** Sent with the question and good for one answer, so that a call cannot bring an answer that was never asked for. */
  readonly ticket: string;
  readonly digest: string;
  /** What the call had done by then, which its caller has not been told yet. */
  readonly happened: string;
}

/** A capability with neither mode named means forms. */
export function showsForms({ elicitation }: ClientCapabilities = {}): boolean {
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

export class Elicitation {
  #asked: Asked | undefined;

  ask({ place }: Call, happened: string): InputRequiredResult {
    const question = pendingQuestion(place);
    this.#asked = { ticket: crypto.randomUUID(), digest: question.digest, happened };
    const form = inputRequired.elicit({
      message: escapeControls(renderQuestion(question)),
      requestedSchema: {
        type: "object",
        properties: {
          // A host that picks the first choice by itself must not approve.
          decision: { type: "string", title: "Your answer", enum: ["Decide later", APPROVE, REJECT] },
          comment: { type: "string", title: "A comment for the agent" },
        },
        required: ["decision"],
      },
    });
    return inputRequired({ inputRequests: { [KEY]: form }, requestState: this.#asked.ticket });
  }

  /** Undefined unless the request is the client's return with an answer. Its tool must then not run a second time. */
  resume(call: Call, { mcpReq }: ServerContext): Promise<Reply> | undefined {
    const ticket = mcpReq.requestState();
    if (ticket === undefined) return undefined;
    const asked = this.#asked;
    if (asked?.ticket !== ticket) return Promise.resolve({ text: UNANSWERED });
    this.#asked = undefined;
    const response = inputResponse(mcpReq.inputResponses, KEY);
    return answer(call, asked!, response.kind === "elicit" && response.action === "accept" ? response.content : {});
  }
}

async function answer(
  { place, signal }: Call,
  { digest, happened }: Asked,
  { decision, comment }: Record<string, unknown> = {},
): Promise<Reply> {
  if (decision !== APPROVE && decision !== REJECT) return { text: paragraphs(happened, `Next: ${UNANSWERED}`) };
  const given = { approved: decision === APPROVE, digest, comment: typeof comment === "string" ? comment : undefined };
  const moved = await makeMove(place, { kind: "answer", answer: { ...given, channel: "elicitation" } }, { signal });
  return { text: lines(happened, renderMoved(moved)) };
}
