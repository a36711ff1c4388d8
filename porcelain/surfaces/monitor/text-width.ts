import { eastAsianWidth } from "get-east-asian-width";

/** How much of a text fits in so many of a terminal's columns, of which Korean takes two a letter. */
function lengthWithin(text: string, columns: number): number {
  let length = 0;
  for (const letter of text) {
    columns -= eastAsianWidth(letter.codePointAt(0)!);
    if (columns < 0) break;
    length += letter.length;
  }
  return length;
}

export function cutTo(text: string, columns: number): string {
  return lengthWithin(text, columns) === text.length ? text : `${text.slice(0, lengthWithin(text, columns - 1))}…`;
}

/** Breaks a line, at spaces where it can. What runs over is indented further than any line begins. */
export function wrapTo(line: string, columns: number): string {
  const margin = "    ";
  const rows: string[] = [];
  let rest = line;
  while (true) {
    const indent = rows.length > 0 ? margin : "";
    const fitting = lengthWithin(rest, columns - indent.length);
    if (fitting === rest.length) return [...rows, indent + rest].join("\n");
    const space = rest.slice(0, fitting + 1).lastIndexOf(" ");
    const end = space > margin.length ? space : fitting;
    rows.push(indent + rest.slice(0, end).trimEnd());
    rest = rest.slice(end).trimStart();
  }
}
