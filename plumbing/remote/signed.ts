import type { KeyObject } from "node:crypto";
import * as v from "valibot";
import { crypto } from "../base/builtins.ts";
import { parseJson } from "../base/json-input.ts";
import { concat, decode, encode } from "../base/text.ts";
import { keyIdOf, publicKeyOf } from "../evidence/signing-key.ts";
import { canonicalJson } from "../store/digest.ts";

/** Signed before every message, so that none can pass for evidence by the same key, nor evidence for a message. */
const CONTEXT = encode("gil.remote.v1\n");
const KEY_ID_BYTES = 32;
const BODY_START = KEY_ID_BYTES + 64;

/** Public keys by their ids. */
export type Keyring = ReadonlyMap<string, KeyObject>;

export function keyringOf(keys: readonly KeyObject[]): Keyring {
  return new Map(keys.map((key) => [keyIdOf(key), key]));
}

export class Signer {
  readonly keyId: string;

  constructor(private readonly privateKey: KeyObject) {
    this.keyId = keyIdOf(publicKeyOf(privateKey));
  }

  /** The key's id, the signature, and the message as canonical JSON. */
  sign(message: object): Uint8Array {
    const body = encode(canonicalJson(message));
    const signature = crypto().sign(null, concat([CONTEXT, body]), this.privateKey);
    return concat([Uint8Array.fromHex(this.keyId), signature, body]);
  }
}

/** `unknown` is well formed, and names a key that is not in the keyring. Nothing in it has been proven. */
export type Opened<Message> =
  | { readonly is: "genuine"; readonly keyId: string; readonly signature: string; readonly message: Message }
  | { readonly is: "unknown"; readonly keyId: string; readonly message: Message }
  | { readonly is: "forged" | "malformed" };

export function openSigned<Message>(
  bytes: Uint8Array,
  keyring: Keyring,
  schema: v.GenericSchema<unknown, Message>,
): Opened<Message> {
  if (bytes.length <= BODY_START) return { is: "malformed" };
  const keyId = bytes.subarray(0, KEY_ID_BYTES).toHex();
  const [signature, body] = [bytes.subarray(KEY_ID_BYTES, BODY_START), bytes.subarray(BODY_START)];
  const key = keyring.get(keyId);
  try {
    if (key && !crypto().verify(null, concat([CONTEXT, body]), key, signature)) return { is: "forged" };
    const message = parseJson(decode(body), schema);
    return key ? { is: "genuine", keyId, signature: signature.toBase64(), message } : { is: "unknown", keyId, message };
  } catch {
    return { is: "malformed" };
  }
}
