import * as v from "valibot";
import { encode } from "../base/text.ts";
import { canonicalJson } from "../store/digest.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { storedContentDigest } from "./content-digest.ts";

const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE = "urn:gil:checks:v1";

/** A file of the tree that a scan would pass over, such as a run's build output. The content digest leaves it out. */
export interface UnscannedFile {
  readonly path: string;
  /** Present for an ignored file, which is then compared by itself. A cache's is never put in a folder. */
  readonly content?: { readonly kind: string; readonly id: string };
}

/** Present in evidence from `gil prove`. */
export interface SignedProof {
  readonly verdict: string;
  readonly base: string;
  readonly tree: string;
  readonly baseCommit: string | null;
  readonly commit: string | null;
  readonly fixed: readonly string[];
  readonly accepted: readonly { readonly kind: string; readonly message: string }[];
}

/** The part of a statement that verification rests on. */
export interface Statement {
  readonly subject: readonly [{ readonly digest: { readonly gilTree: string; readonly sha256: string } }];
  readonly predicate: {
    readonly verdict: "passed" | "failed";
    readonly checks: readonly { readonly argv: readonly string[]; readonly passed: boolean }[];
    readonly receipts: readonly { readonly sandbox: string }[];
    readonly unscanned?: readonly UnscannedFile[];
    readonly proof?: SignedProof;
  };
}

export const StatementSchema: v.GenericSchema<unknown, Statement> = v.object({
  _type: v.literal(STATEMENT_TYPE),
  predicateType: v.literal(PREDICATE_TYPE),
  subject: v.strictTuple([v.object({ digest: v.object({ gilTree: v.string(), sha256: v.string() }) })]),
  predicate: v.object({
    verdict: v.picklist(["passed", "failed"]),
    checks: v.array(v.object({ argv: v.array(v.string()), passed: v.boolean() })),
    receipts: v.array(v.object({ sandbox: v.string() })),
    proof: v.optional(v.object({
      verdict: v.string(),
      base: v.string(),
      tree: v.string(),
      baseCommit: v.nullable(v.string()),
      commit: v.nullable(v.string()),
      fixed: v.array(v.string()),
      accepted: v.array(v.object({ kind: v.string(), message: v.string() })),
    })),
    unscanned: v.optional(
      v.array(v.object({ path: v.string(), content: v.optional(v.object({ kind: v.string(), id: v.string() })) })),
    ),
  }),
});

/** An in-toto Statement about a tree, as the bytes to sign. */
export function encodeStatement(store: Store, tree: TreeId, predicate: Statement["predicate"]): Uint8Array {
  const without = predicate.unscanned?.map(({ path }) => path) ?? [];
  const subject = [{ name: "tree", digest: { gilTree: tree, sha256: storedContentDigest(store, tree, without) } }];
  return encode(canonicalJson({ _type: STATEMENT_TYPE, subject, predicateType: PREDICATE_TYPE, predicate }));
}
