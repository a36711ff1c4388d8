import { readNamedInput } from "../base/input.ts";
import type { Command } from "../cli/command.ts";
import { badReport, LARGEST_REPORT, parseReport as parse } from "../report/syntax.ts";

export const parseReport: Command = {
  summary: "Check a Report's syntax and print its fields as JSON",
  usage: "[FILE]",
  example: "echo 'problem: Dates such as 3.10 fail' | gil parse-report",
  operands: [0, 1],
  run({ args, place, out }) {
    const [file = "-"] = args.operands;
    const { fields, problems } = parse(readNamedInput(place.folder, file, "the Report", LARGEST_REPORT));
    if (problems.length > 0) throw badReport(problems, "Correct it, then run: gil parse-report");
    out.json(Object.fromEntries(Array.from(fields, ([name, { value }]) => [name, value])));
  },
};
