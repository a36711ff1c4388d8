import { type RefusalKind, type Refuser, refuser } from "../base/refusal.ts";

export const SEARCH_REFUSALS = {
  "bad-query": { topic: "search", status: 2 },
  "bad-document": { topic: "search", status: 1 },
  "no-document": { topic: "search", status: 1 },
} as const satisfies Record<string, RefusalKind>;

export const refuse: Refuser<keyof typeof SEARCH_REFUSALS> = refuser(SEARCH_REFUSALS);
