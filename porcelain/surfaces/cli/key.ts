import type { Command } from "../../../plumbing/cli/command.ts";
import { keyFile, keyIdOf, publicKeyOf, signingKey, toPem } from "../../../plumbing/evidence/signing-key.ts";

export const key: Command = {
  summary: "Print the public key that verifies your evidence, as PEM",
  example: "gil key > ../public.pem",
  run({ out }) {
    const publicKey = publicKeyOf(signingKey());
    const described = { publicKey: toPem(publicKey), keyId: keyIdOf(publicKey), privateKeyFile: keyFile() };
    out.result(described, () => described.publicKey.trimEnd());
  },
};
