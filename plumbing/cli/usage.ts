import { columns, indent } from "../base/text.ts";
import type { Flag } from "./arguments.ts";
import type { Command } from "./command.ts";

export function commandHelp(
  name: string,
  command: Command,
  flags: Readonly<Record<string, Flag>>,
  explanation?: string,
): string {
  const rows = Object.entries(flags).map(([long, { short, value, help }]): [string, string] => {
    return [`${short ? `-${short}, ` : ""}--${long}${value ? ` ${value}` : ""}`, help];
  });
  const parts = [
    `${command.summary}.`,
    `Usage: gil ${name} ${command.usage ?? ""}`.trimEnd(),
    indent(columns(rows)),
    `Example: ${command.example}`,
    explanation,
  ];
  return parts.filter(Boolean).join("\n\n");
}
