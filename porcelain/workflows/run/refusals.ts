import { type RefusalKind, type Refuser, refuser } from "../../../plumbing/base/refusal.ts";

export const RUN_REFUSALS = {
  "no-run": { topic: "run/commands", status: 1 },
  "run-exists": { topic: "run/commands", status: 1 },
  "not-approved": { topic: "run", status: 1 },
  "base-mismatch": { topic: "run/contract", status: 1 },
  "needs-execute": { topic: "run/commands", status: 1 },
  "no-candidate": { topic: "run/commands", status: 1 },
  "not-verified": { topic: "run/apply", status: 1 },
  "artifact-only": { topic: "run/apply", status: 1 },
  "already-applied": { topic: "run/apply", status: 1 },
  "base-changed": { topic: "run/apply", status: 1 },
  "cannot-publish": { topic: "run/apply", status: 1 },
  "no-git": { topic: "run/apply", status: 3 },
  "not-running": { topic: "run/recovery", status: 1 },
  "live-owner": { topic: "run/recovery", status: 1 },
  "finished": { topic: "run/recovery", status: 1 },
  "failed": { topic: "run/recovery", status: 1 },
  "superseded": { topic: "run/recovery", status: 1 },
  "quarantined": { topic: "run/recovery", status: 1 },
  "rebooted": { topic: "run/recovery", status: 1 },
  "expired": { topic: "run/recovery", status: 1 },
  "key-changed": { topic: "run/recovery", status: 1 },
  "environment-changed": { topic: "run/recovery", status: 1 },
  "generations-used": { topic: "run/recovery", status: 1 },
  "requests-used": { topic: "run/recovery", status: 1 },
  "attempts-used": { topic: "run/recovery", status: 1 },
  "wrong-recovery": { topic: "run/recovery", status: 1 },
  "bad-tasks": { topic: "run/recovery", status: 1 },
  "command-id-reused": { topic: "run/recovery", status: 1 },
  "stale-approval": { topic: "run/recovery", status: 1 },
  "stale-revision": { topic: "run/recovery", status: 1 },
  "stale-generation": { topic: "run/recovery", status: 1 },
  "stale-candidate": { topic: "run/recovery", status: 1 },
  "stale-base": { topic: "run/recovery", status: 1 },
} as const satisfies Record<string, RefusalKind>;

export type RunRefusalCode = keyof typeof RUN_REFUSALS;

export const refuse: Refuser<RunRefusalCode> = refuser(RUN_REFUSALS);
