import { readNamedInput } from "../base/input.ts";
import { refusal } from "../base/refusal.ts";
import { quotePath } from "../base/text.ts";
import type { Command } from "../cli/command.ts";
import { LARGEST_REPORTS } from "../runners/left-files.ts";
import { parseReport } from "../runners/parse.ts";
import { RUNNER_NAMES } from "../runners/test-result.ts";

export const parseResults: Command = {
  summary: "Print each result in a test runner's report as JSON",
  usage: "[--runner NAME] [FILE]",
  example: "printf '1..1\\nok 1 - adds\\n' | gil parse-results",
  operands: [0, 1],
  flags: { runner: { value: "NAME", help: "The runner that wrote it (default: told from the report's format)" } },
  run({ args, place, out }) {
    const [file = "-"] = args.operands;
    const runner = args.choice("runner", RUNNER_NAMES);
    const text = readNamedInput(place.folder, file, "the report", LARGEST_REPORTS);
    const name = file === "-" ? "Standard input" : quotePath(file);
    const report = parseReport(text, file === "-" ? "." : file, place.folder, runner);
    if (!report) {
      const formats = "JUnit XML, TAP, or the output of go test -json or cargo test";
      throw refusal("bad-input", `${name} is not a report that gil can read.`, `Give it ${formats}.`);
    }
    for (const test of report.tests) out.json(test);
    if (report.problem) {
      const message = `${name} is not a whole report: the runner ${report.problem}.`;
      throw refusal("bad-input", message, "Run the tests again, and let them finish.");
    }
  },
};
