import { didYouMean } from "../../../plumbing/base/did-you-mean.ts";
import { columns } from "../../../plumbing/base/text.ts";
import type { Command } from "../../../plumbing/cli/command.ts";
import { examine } from "../doctor/examine.ts";
import { type Finding, type Part, PARTS } from "../doctor/finding.ts";
import { refuse } from "../doctor/refusals.ts";

const STATUS_WIDTH = "warning".length;

function rowsOf({ name, status, detail, remedy }: Finding): [string, string][] {
  const [first, ...more] = [detail, remedy ?? []].flat().flatMap((text) => text.split("\n"));
  return [[`${status.padEnd(STATUS_WIDTH)}  ${name}`, first], ...more.map((line): [string, string] => ["", line])];
}

export const doctor: Command = {
  summary: "Try each thing that gil depends on, and say how to mend what is wrong",
  usage: `[${PARTS.join("|")}]...`,
  example: "gil doctor sandbox store key",
  operands: [0, Infinity],
  async run({ args, place, out, streams }) {
    const named = args.operands.map((typed): Part => {
      const part = PARTS.find((each) => each === typed.toLowerCase());
      if (part) return part;
      throw args.misuse(`gil doctor has no part "${typed}".${didYouMean(typed, PARTS)}`);
    });

    const findings = await examine(place, named.length > 0 ? named : PARTS, await streams());
    const broken = findings.filter(({ status }) => status === "broken").map(({ name }) => name);
    out.result({ healthy: broken.length === 0, findings }, () => columns(findings.flatMap(rowsOf)));
    if (broken.length === 0) return;
    throw refuse("unhealthy", `Broken: ${broken.join(", ")}.`, "Follow the remedy, then run again: gil doctor");
  },
};
