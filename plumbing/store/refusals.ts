import { type Refusal, type RefusalKind, type Refuser, refuser } from "../base/refusal.ts";

export const STORE_REFUSALS = {
  "forgotten": { topic: "store/forget", status: 1 },
  "has-copies": { topic: "store/forget", status: 1 },
} as const satisfies Record<string, RefusalKind>;

export const refuse: Refuser<keyof typeof STORE_REFUSALS> = refuser(STORE_REFUSALS);

/** `what` is a quoted path, or an object's id where the path is not known. */
export function forgotten(what: string): Refusal {
  return refuse(
    "forgotten",
    `This needs ${what}, whose bytes were erased by gil forget.`,
    "Change, delete or ignore that file. If its bytes are no secret, store them again with: gil write-object FILE",
  );
}
