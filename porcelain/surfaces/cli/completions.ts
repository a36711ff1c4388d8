import { didYouMean } from "../../../plumbing/base/did-you-mean.ts";
import type { Command } from "../../../plumbing/cli/command.ts";
import type { Program } from "../../../plumbing/cli/dispatch.ts";
import { topicNames } from "../../view/manual.ts";
import { bashScript } from "../completions/bash.ts";
import { fishScript } from "../completions/fish.ts";
import { completionSpecs } from "../completions/specs.ts";
import { zshScript } from "../completions/zsh.ts";

const SCRIPTS = new Map([["bash", bashScript], ["zsh", zshScript], ["fish", fishScript]]);

export function completionsOf(program: Program): Command {
  const shells = [...SCRIPTS.keys()];
  return {
    summary: "Print a script that makes the Tab key complete gil's commands",
    usage: shells.join("|"),
    example: 'eval "$(gil completions bash)"',
    operands: [1, 1],
    explain: () => "Where to keep it for each shell: gil help install",
    async run({ args, out }) {
      const [shell] = args.operands;
      const write = SCRIPTS.get(shell);
      if (!write) {
        throw args.misuse(
          `There are completions for ${shells.join(", ")}, not "${shell}".${didYouMean(shell, shells)}`,
        );
      }
      const script = write(await completionSpecs(program, { TOPIC: topicNames() }));
      out.result({ shell, script }, () => script);
    },
  };
}
