import { type RefusalKind, type Refuser, refuser } from "../../../plumbing/base/refusal.ts";

export const ASK_REFUSALS = {
  "bad-question": { topic: "ask", status: 2 },
  "cancelled": { topic: "ask/json", status: 1 },
  "shared-journal": { topic: "ask/external", status: 2 },
} as const satisfies Record<string, RefusalKind>;

export const refuse: Refuser<keyof typeof ASK_REFUSALS> = refuser(ASK_REFUSALS);
