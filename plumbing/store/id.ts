import { crypto } from "../base/builtins.ts";

declare const brand: unique symbol;

/** The SHA-256 of an object's bytes, in lower-case hex. */
export type ObjectId = string & { readonly [brand]: { object: true } };

/** The id of an object that is a folder's node. */
export type TreeId = ObjectId & { readonly [brand]: { tree: true } };

export function isObjectId(text: string): text is ObjectId {
  return /^[0-9a-f]{64}$/.test(text);
}

export interface Hasher {
  update(bytes: Uint8Array): unknown;
  digest(encoding: "hex"): string;
}

export function sha256(content: Uint8Array | string): ObjectId {
  return crypto().hash("sha256", content, "hex") as ObjectId;
}

export function hasher(): Hasher {
  return crypto().createHash("sha256");
}
