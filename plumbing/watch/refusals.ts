import { type RefusalKind, type Refuser, refuser } from "../base/refusal.ts";

export const WATCH_REFUSALS = {
  "cannot-watch": { topic: "watch", status: 3 },
} as const satisfies Record<string, RefusalKind>;

export const refuse: Refuser<keyof typeof WATCH_REFUSALS> = refuser(WATCH_REFUSALS);
