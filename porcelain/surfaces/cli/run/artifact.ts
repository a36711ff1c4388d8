import { decode } from "../../../../plumbing/base/text.ts";
import type { Command } from "../../../../plumbing/cli/command.ts";
import { runArtifact } from "../../../workflows/run/evidence.ts";
import { GUARD_FLAGS, runPlace, STATE_FLAG } from "./flags.ts";

export const artifact: Command = {
  summary: "Print one file of a verified candidate",
  usage: "ID --path PATH [--candidate DIGEST]",
  example: "gil run artifact greeting --path greeting.txt",
  operands: [1, 1],
  flags: {
    path: { value: "PATH", help: "The file, from the workspace's root" },
    candidate: GUARD_FLAGS.candidate,
    ...STATE_FLAG,
  },
  run(context) {
    const { args, out } = context;
    const bytes = runArtifact(runPlace(context), args.operands[0], args.required("path"), args.optional("candidate"));
    if (out.framing.json) out.json({ encoding: "base64", data: bytes.toBase64() });
    else if (out.isTerminal) out.text(decode(bytes).replace(/\n$/, ""));
    else out.bytes(bytes);
  },
};
