import { resolve } from "node:path";
import type { Command } from "../cli/command.ts";
import { readText, readTextFile, standardInput } from "../cli/input.ts";
import { badReport, LARGEST_REPORT, parseReport as parse } from "../contract/report.ts";

export const parseReport: Command = {
  summary: "Check a Report's syntax and print its fields as JSON",
  usage: "[FILE]",
  example: "echo 'problem: Dates such as 3.10 fail' | gil parse-report",
  operands: [0, 1],
  run({ args, place, out }) {
    const [file = "-"] = args.operands;
    const text = file === "-"
      ? readText(standardInput("the Report"), LARGEST_REPORT)
      : readTextFile(resolve(place.folder, file), LARGEST_REPORT);
    const { fields, problems } = parse(text);
    if (problems.length > 0) throw badReport(problems, "Correct it, then run: gil parse-report");
    out.json(Object.fromEntries(Array.from(fields, ([name, { value }]) => [name, value])));
  },
};
