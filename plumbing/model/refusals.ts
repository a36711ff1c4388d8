import { type RefusalKind, type Refuser, refuser } from "../base/refusal.ts";

export const MODEL_REFUSALS = {
  "no-model-server": { topic: "ask/models", status: 3 },
  "no-model": { topic: "ask/models", status: 3 },
  "not-local": { topic: "ask/models", status: 3 },
  "model-busy": { topic: "ask/models", status: 3 },
  "model-timeout": { topic: "ask/models", status: 3 },
  "model-failed": { topic: "ask/models", status: 3 },
  "prompt-too-long": { topic: "ask/models", status: 3 },
  "bad-reply": { topic: "ask/models", status: 3 },
  "not-authorized": { topic: "ask/external", status: 3 },
  "no-codex": { topic: "ask/external", status: 3 },
} as const satisfies Record<string, RefusalKind>;

export const refuse: Refuser<keyof typeof MODEL_REFUSALS> = refuser(MODEL_REFUSALS);
