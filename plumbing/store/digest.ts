import canonicalize from "canonicalize";
import { sha256 } from "./id.ts";

/** The value as RFC 8785 JSON: equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return canonicalize(value) ?? "null";
}

export function digestOf(value: unknown): string {
  return sha256(canonicalJson(value));
}
