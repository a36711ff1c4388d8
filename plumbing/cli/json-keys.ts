/** `JSON.parse` keeps the last of two equal keys without a word, so they are looked for in the text. */
export function repeatedKeys(json: string): string[] {
  const open: Set<string>[] = [];
  const repeated: string[] = [];
  for (const [token, string, colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (colon && open.at(-1)!.has(string)) repeated.push(string);
    else if (colon) open.at(-1)!.add(string);
  }
  return repeated;
}
