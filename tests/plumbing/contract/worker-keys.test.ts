import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { parseContract } from "../../../porcelain/mod.ts";
import { contract } from "../../support/runs.ts";

function pair(type = "ed25519") {
  const encodings = {
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
  };
  return generateKeyPairSync(type, encodings);
}

function parsed(workerKeys) {
  return parseContract(contract({ workerKeys }));
}

Deno.test("worker keys are the same in any order and however they were pasted", () => {
  const [a, b] = [pair().publicKey, pair().publicKey];
  const pasted = [`\ufeff${b.replaceAll("\n", "\r\n")}\r\n`, a.replaceAll("\n", " "), a.trim()];
  assert.deepEqual(parsed(pasted), parsed([a, b]));
  assert.deepEqual(parsed(pasted).workerKeys, [a, b].sort());
});

Deno.test("a contract without worker keys does not gain the field, which would change its digest", () => {
  assert.ok(!("workerKeys" in parsed(undefined)) && !("workerKeys" in parsed([])));
});

Deno.test("anything but one Ed25519 public key is refused by its path, and not repeated", () => {
  const { publicKey, privateKey } = pair();
  for (const wrong of [privateKey, pair("x25519").publicKey, publicKey + publicKey, "worker.pem"]) {
    assert.throws(() => parsed([publicKey, wrong]), {
      message: /:\n {2}\$\.workerKeys\[1\] must be the text that gil key prints: an Ed25519 public key$/,
    });
  }
});
