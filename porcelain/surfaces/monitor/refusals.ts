import { type RefusalKind, type Refuser, refuser } from "../../../plumbing/base/refusal.ts";

export const MONITOR_REFUSALS = {
  "file-exists": { topic: "monitor", status: 1 },
  "no-variables": { topic: "monitor/live", status: 1 },
  "no-window": { topic: "monitor/live", status: 3 },
} as const satisfies Record<string, RefusalKind>;

export const refuse: Refuser<keyof typeof MONITOR_REFUSALS> = refuser(MONITOR_REFUSALS);
