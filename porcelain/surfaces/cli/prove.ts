import { resolve } from "node:path";
import type { Command } from "../../../plumbing/cli/command.ts";
import { isPassing } from "../../../plumbing/proof/proof.ts";
import { PROCESS_FLAGS, processOptionsFrom } from "../../../plumbing/sandbox/execute.ts";
import { GRANT_FLAGS, grantsFrom } from "../../../plumbing/sandbox/policy/grants.ts";
import { renderProofMarkdown } from "../../view/proof-markdown.ts";
import { renderProof } from "../../view/proof.ts";
import { proveProject } from "../../workflows/prove-project.ts";

export const prove: Command = {
  summary: "Tell whether a change does something and breaks nothing, by running the tests on the old and new files",
  usage: "[BASE] [--check COMMAND]... [--fresh] [--json | --markdown] [--evidence FILE]",
  example: "gil prove save:1 --check 'sh tests/add.sh'",
  operands: [0, 1],
  flags: {
    check: { value: "COMMAND", repeats: true, help: "Run this shell line in place of the project's suite" },
    fresh: { help: "Run everything, and reuse no earlier result" },
    markdown: { help: "Print the result as the text of a pull request" },
    evidence: { value: "FILE", help: "Write signed evidence to this file" },
    ...PROCESS_FLAGS,
    ...GRANT_FLAGS,
  },
  async run({ args, place, out, clearProgress }) {
    if (args.has("json") && args.has("markdown")) throw args.misuse("Give --json or --markdown, not both.");
    const evidence = args.optional("evidence");
    const proof = await proveProject(place, {
      ...processOptionsFrom(args),
      base: args.operands.at(0),
      suite: args.all("check"),
      fresh: args.has("fresh"),
      grants: grantsFrom(args, place.folder),
      evidence: evidence === undefined ? undefined : resolve(place.folder, evidence),
    });
    clearProgress();
    out.result(proof, args.has("markdown") ? renderProofMarkdown : renderProof);
    return isPassing(proof.verdict) ? 0 : 1;
  },
};
