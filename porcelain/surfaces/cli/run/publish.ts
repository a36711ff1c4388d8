import type { Command } from "../../../../plumbing/cli/command.ts";
import { lines } from "../../../view/prose.ts";
import { publishRun } from "../../../workflows/run/publish.ts";
import { skippedRemark } from "./apply.ts";
import { GUARD_FLAGS, guardsFrom, runPlace } from "./flags.ts";

export const publish: Command = {
  summary: "Commit a verified candidate's changes onto a commit, as refs/gil/accepted",
  usage: "ID --parent OID",
  example: 'gil run publish greeting --parent "$(git rev-parse HEAD)"',
  operands: [1, 1],
  flags: { parent: { value: "OID", help: "The commit whose tree the run began from" }, ...GUARD_FLAGS },
  async run(context) {
    const { args, out } = context;
    const published = await publishRun(
      runPlace(context),
      args.operands[0],
      args.required("parent"),
      guardsFrom(context),
    );
    out.result(published, ({ ref, commit, skipped }) => lines(`${ref} is at ${commit}.`, skippedRemark(skipped)));
  },
};
