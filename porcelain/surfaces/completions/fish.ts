import { type Menu, type Offer, type Option, unfinishedLines } from "./menu.ts";

function quoted(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}

function offered(offer: Offer): string {
  if (offer === "files") return "--force-files";
  return `--no-files -a ${
    quoted(
      offer === "folders"
        ? "(__fish_complete_directories (commandline -ct | string replace -r -- '^--[^=]*=' ''))"
        : offer.join(" "),
    )
  }`;
}

function optionRule({ spellings, help, value }: Option): string {
  const names = spellings.map((spelling) => spelling.replace(/^--?/, (dashes) => (dashes === "--" ? "-l " : "-s ")));
  return `${names.join(" ")} -d ${quoted(help)}${value ? ` -r ${offered(value)}` : ""}`;
}

function rules({ line, commands, options, operands }: Menu): string[] {
  const own = [
    ...commands.map(({ word, summary }) => `-a ${word} -d ${quoted(summary)}`),
    ...options.map(optionRule),
    ...(operands.length > 0 ? [offered(operands)] : []),
  ];
  return own.map((rule) => `complete -c gil -n ${quoted(`__gil_is_at "${line}"`)} ${rule}`);
}

export function fishScript(menus: readonly Menu[]): string {
  return `function __gil_is_at
    set -l line gil
    set -l previous
    for word in (commandline -opc)[2..-1]
        if test "$word" = --
            set line --
        else if test "$previous" != -C; and not string match -q -- '-*' $word
            contains -- $line ${unfinishedLines(menus).map(quoted).join(" ")}; and set line "$line $word"
        end
        set previous $word
    end
    test "$line" = "$argv[1]"
end

complete -c gil --erase
complete -c gil --no-files
complete -c gil -n '__gil_is_at --' --force-files
${menus.flatMap(rules).join("\n")}`;
}
