const TEST_ATTRIBUTE = /^#\[\s*(cfg\(\s*(all\(([^()]*,\s*)?)?test\s*[,)]|(\w+::)*(test|rstest|test_case)\b)/;
const LONGEST_ATTRIBUTE = 200;
const DOC_COMMENT = /^\/(\/\/(?!\/)|\*\*)/;

/** Comments, strings and characters, whose brackets do not count; then the brackets and semicolons that do. */
const TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|\bb?r(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.[^']*)'|#\[|[{}[\]();]/gu;

/** Splits Rust source into its top-level test items, each with all of its attributes, and everything else. */
export function splitRustTests(source: string): { code: string; tests: string[] } {
  const tests: string[] = [];
  let code = "";
  let copied = 0;
  let depth = 0;
  let start: number | undefined;
  let isTest = false;

  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (depth === 0 && (token === "#[" || DOC_COMMENT.test(token))) {
      start ??= index;
      isTest ||= TEST_ATTRIBUTE.test(source.slice(index, index + LONGEST_ATTRIBUTE));
    }
    if (["#[", "{", "[", "("].includes(token)) depth++;
    if (["}", "]", ")"].includes(token)) depth--;
    if (depth !== 0 || (token !== "}" && token !== ";")) continue;

    if (isTest) {
      // `use a::{b, c};` ends at its semicolon, not at its brace.
      const end = index + (token === "}" && source[index + 1] === ";" ? 2 : 1);
      code += source.slice(copied, start);
      tests.push(source.slice(start, end));
      copied = end;
    }
    [start, isTest] = [undefined, false];
  }
  return { code: code + source.slice(copied), tests };
}
