import { shellWord } from "../../../plumbing/base/text.ts";
import { type Candidates, type CompletionSpec, unfinishedLines } from "./specs.ts";

function renderCandidates(candidates: Candidates): string {
  if (typeof candidates === "string") return candidates === "files" ? "_files" : "_files -/";
  return `compadd -- ${candidates.map(shellWord).join(" ")}`.trimEnd();
}

function described(flags: string, items: readonly (readonly [string, string])[]): string {
  return `items=(${items.map((item) => shellWord(item.join(":"))).join(" ")}); _describe ${flags} items`;
}

function branch({ line, commands, options, operands }: CompletionSpec): string {
  const values = options.flatMap(({ spellings, value }) => {
    return value ? `${spellings.map((spelling) => `${spelling}\\ *`).join("|")}) ${renderCandidates(value)} ;;` : [];
  });
  const words = commands.length > 0
    ? described("command", commands.map(({ word, summary }) => [word, summary]))
    : renderCandidates(operands);
  const flags = described("flag", options.map(({ spellings, help }) => [spellings[0], help]));
  const cases = [...values, `*\\ -) ${flags} ;;`, `*) ${words} ;;`];
  return `    ${shellWord(line)})\n      case $place in\n        ${cases.join("\n        ")}\n      esac ;;`;
}

/** It works both when it is sourced and as the file `_gil` on `fpath`. */
export function zshScript(specs: readonly CompletionSpec[]): string {
  return `#compdef gil
_gil() {
  local line=gil previous=$words[CURRENT-1] at
  local -a items
  compset -P 1 '--*=' && previous=\${IPREFIX%=}
  for ((at = 2; at < CURRENT; at++)); do
    case $words[at] in
      --) line=-- ;;
      -C) at=$((at + 1)) ;;
      -*) ;;
      *) case $line in ${unfinishedLines(specs).map(shellWord).join("|")}) line+=" $words[at]" ;; esac ;;
    esac
  done

  local place="$previous $PREFIX[1]"
  case $line in
    --) _files ;;
${specs.map(branch).join("\n")}
  esac
}
if [[ $funcstack[1] == _gil ]]; then _gil "$@"; else compdef _gil gil; fi`;
}
