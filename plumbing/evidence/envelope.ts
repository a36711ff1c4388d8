import type { KeyObject } from "node:crypto";
import * as v from "valibot";
import { crypto } from "../base/builtins.ts";
import { refusal } from "../base/refusal.ts";
import { concat, encode } from "../base/text.ts";
import { keyIdOf, publicKeyOf } from "./signing-key.ts";

const PAYLOAD_TYPE = "application/vnd.in-toto+json";
/** Trying each one takes a pass over the whole payload. */
const MOST_SIGNATURES = 16;

/** DSSE allows either alphabet. */
const Base64 = v.pipe(v.string(), v.regex(/^[\w+/-]*={0,2}$/, "Expected base64"));

export interface Envelope {
  readonly payloadType: string;
  readonly payload: string;
  readonly signatures: readonly { readonly keyid?: string; readonly sig: string }[];
}

export const EnvelopeSchema: v.GenericSchema<unknown, Envelope> = v.object({
  payloadType: v.literal(PAYLOAD_TYPE),
  payload: Base64,
  signatures: v.pipe(v.array(v.object({ keyid: v.optional(v.string()), sig: Base64 })), v.maxLength(MOST_SIGNATURES)),
});

function fromBase64(text: string): Uint8Array {
  return Uint8Array.fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"));
}

/** DSSE's pre-authentication encoding: what is really signed. */
function signedBytes(payload: Uint8Array): Uint8Array {
  return concat([encode(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}

export function seal(payload: Uint8Array, privateKey: KeyObject): Envelope {
  const sig = crypto().sign(null, signedBytes(payload), privateKey).toString("base64");
  const keyid = keyIdOf(publicKeyOf(privateKey));
  return { payloadType: PAYLOAD_TYPE, payload: payload.toBase64(), signatures: [{ keyid, sig }] };
}

/** The payload, if the key signed it. The key id only chooses the message: it is not signed, so it decides nothing. */
export function unseal(envelope: Envelope, publicKey: KeyObject): Uint8Array {
  const payload = fromBase64(envelope.payload);
  const isValid = (sig: Uint8Array): boolean =>
    sig.length === 64 && crypto().verify(null, signedBytes(payload), publicKey, sig);
  if (envelope.signatures.some(({ sig }) => isValid(fromBase64(sig)))) return payload;

  const isOthers = (keyid: string | undefined): boolean => Boolean(keyid) && keyid !== keyIdOf(publicKey);
  if (envelope.signatures.length > 0 && envelope.signatures.every(({ keyid }) => isOthers(keyid))) {
    throw refusal(
      "evidence-signer",
      "The evidence was signed by a different key from the one given.",
      "Use the public key of a signer whom you trust. They print it with: gil key",
    );
  }
  throw refusal(
    "evidence-signature",
    "The signature does not match, so the evidence was altered after it was signed.",
    "Do not trust it. Ask the signer for new evidence, from gil check --evidence or gil run evidence.",
  );
}
