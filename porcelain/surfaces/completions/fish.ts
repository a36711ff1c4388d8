import { type Candidates, type CompletionSpec, type Option, unfinishedLines } from "./specs.ts";

function quoted(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}

function renderCandidates(candidates: Candidates): string {
  if (candidates === "files") return "--force-files";
  return `--no-files -a ${
    quoted(
      candidates === "folders"
        ? "(__fish_complete_directories (commandline -ct | string replace -r -- '^--[^=]*=' ''))"
        : candidates.join(" "),
    )
  }`;
}

function optionRule({ spellings, help, value }: Option): string {
  const names = spellings.map((spelling) => spelling.replace(/^--?/, (dashes) => (dashes === "--" ? "-l " : "-s ")));
  return `${names.join(" ")} -d ${quoted(help)}${value ? ` -r ${renderCandidates(value)}` : ""}`;
}

function rules({ line, commands, options, operands }: CompletionSpec): string[] {
  const own = [
    ...commands.map(({ word, summary }) => `-a ${word} -d ${quoted(summary)}`),
    ...options.map(optionRule),
    ...(operands.length > 0 ? [renderCandidates(operands)] : []),
  ];
  return own.map((rule) => `complete -c gil -n ${quoted(`__gil_is_at "${line}"`)} ${rule}`);
}

export function fishScript(specs: readonly CompletionSpec[]): string {
  return `function __gil_is_at
    set -l line gil
    set -l previous
    for word in (commandline -opc)[2..-1]
        if test "$word" = --
            set line --
        else if test "$previous" != -C; and not string match -q -- '-*' $word
            contains -- $line ${unfinishedLines(specs).map(quoted).join(" ")}; and set line "$line $word"
        end
        set previous $word
    end
    test "$line" = "$argv[1]"
end

complete -c gil --erase
complete -c gil --no-files
complete -c gil -n '__gil_is_at --' --force-files
${specs.flatMap(rules).join("\n")}`;
}
