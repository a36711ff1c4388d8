import { shellWord } from "../../../plumbing/base/text.ts";
import { type Candidates, type CompletionSpec, unfinishedLines } from "./specs.ts";

function renderCandidates(candidates: Candidates): string {
  return typeof candidates === "string" ? `paths=${candidates}` : `words=${shellWord(candidates.join(" "))}`;
}

function branch({ line, commands, options, operands }: CompletionSpec): string {
  const values = options.flatMap(({ spellings, value }) => {
    return value ? `${spellings.map((spelling) => `${spelling}\\ *`).join("|")}) ${renderCandidates(value)} ;;` : [];
  });
  const cases = [
    ...values,
    `*\\ -*) ${renderCandidates(options.map(({ spellings }) => spellings[0]))} ;;`,
    `*) ${renderCandidates(commands.length > 0 ? commands.map(({ word }) => word) : operands)} ;;`,
  ];
  return `    ${shellWord(line)})\n      case $place in\n        ${cases.join("\n        ")}\n      esac ;;`;
}

/** It needs no more than bash 3.2, which macOS has, and not the bash-completion package. */
export function bashScript(specs: readonly CompletionSpec[]): string {
  return `_gil() {
  local line=gil current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} at words='' paths=''
  # bash makes three words of --flag=value.
  if [[ $current == = ]]; then current=''; elif [[ $previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD-2]}; fi
  for ((at = 1; at < COMP_CWORD; at++)); do
    case \${COMP_WORDS[at]} in
      --) line=-- ;;
      -C) at=$((at + 1)) ;;
      -*) ;;
      *) case $line in ${unfinishedLines(specs).map(shellWord).join("|")}) line+=" \${COMP_WORDS[at]}" ;; esac ;;
    esac
  done

  local place="$previous \${current:0:1}"
  case $line in
    --) paths=files ;;
${specs.map(branch).join("\n")}
  esac

  COMPREPLY=()
  local word
  if [[ $paths == files ]]; then
    compopt -o default 2>/dev/null
  elif [[ $paths == folders ]]; then
    compopt -o dirnames 2>/dev/null
  else
    for word in $words; do [[ $word == "$current"* ]] && COMPREPLY+=("$word"); done
  fi
  return 0
}
if type compopt >/dev/null 2>&1; then complete -F _gil gil; else complete -o default -F _gil gil; fi`;
}
