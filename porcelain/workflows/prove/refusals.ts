import { type RefusalKind, type Refuser, refuser } from "../../../plumbing/base/refusal.ts";

export const PROVE_REFUSALS = {
  "no-base": { topic: "prove", status: 1 },
  "nothing-changed": { topic: "prove", status: 1 },
  "stale-doubts": { topic: "prove/doubts", status: 1 },
} as const satisfies Record<string, RefusalKind>;

export const refuse: Refuser<keyof typeof PROVE_REFUSALS> = refuser(PROVE_REFUSALS);
