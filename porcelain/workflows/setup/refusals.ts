import { type RefusalKind, type Refuser, refuser } from "../../../plumbing/base/refusal.ts";

export const HOST_REFUSALS = {
  "bad-settings": { topic: "agents", status: 1 },
  "settings-changed": { topic: "agents", status: 1 },
} as const satisfies Record<string, RefusalKind>;

export const refuse: Refuser<keyof typeof HOST_REFUSALS> = refuser(HOST_REFUSALS);
