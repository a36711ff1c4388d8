const TEST_ATTRIBUTE = /^#\[(cfg\((all\()?test\b|(\w+::)?test\b)/;

/** Comments, strings and characters, whose brackets do not count; then the brackets and semicolons that do. */
const TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|\bb?r(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.[^']*)'|#\[|[{}[\]();]/g;

/** Splits Rust source into its top-level test items and everything else. */
export function splitRustTests(source: string): { code: string; tests: string[] } {
  const tests: string[] = [];
  let code = "";
  let copied = 0;
  let depth = 0;
  let start: number | undefined;

  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (token === "#[" && depth === 0 && TEST_ATTRIBUTE.test(source.slice(index, index + 40))) start ??= index;
    if (["#[", "{", "[", "("].includes(token)) depth++;
    if (["}", "]", ")"].includes(token)) depth--;
    if (start === undefined || depth !== 0 || (token !== "}" && token !== ";")) continue;

    // `use a::{b, c};` ends at its semicolon, not at its brace.
    const end = index + (token === "}" && source[index + 1] === ";" ? 2 : 1);
    code += source.slice(copied, start);
    tests.push(source.slice(start, end));
    copied = end;
    start = undefined;
  }
  return { code: code + source.slice(copied), tests };
}
