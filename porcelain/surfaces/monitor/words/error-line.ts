/** Those that test runners and exceptions begin a line with come before those that any line may have. */
const ERROR_PATTERNS = [
  /^(\w*(Error|Exception)\b.*:|FAIL(ED)?\b|not ok\b|[✖✗×] )/i,
  /(?<!\b(0|no) )\b(error|fail(s|ed|ure)?|fatal|panic(ked)?|expected|not found|no such)\b|실패|오류/i,
];
const WARNING = /\b(\w*warning|warn|deprecated|notice)\b ?[:!\]]|^(npm )?(warn|notice)\b|^\(Use `node --trace|^경고/i;

/** A warning goes on in the indented lines after it. */
function withoutWarnings(lines: readonly string[]): string[] {
  let isInWarning = false;
  return lines.filter((line) => {
    isInWarning = WARNING.test(line) || (isInWarning && /^\s/.test(line));
    return !isInWarning;
  });
}

/** The line of a failing check's output that is likeliest to say what went wrong. Its standard error comes last. */
export function errorLineOf(output: string): string | undefined {
  const printed = withoutWarnings(output.split("\n")).map((line) => line.trim()).filter((line) => /\p{L}/u.test(line));
  const errorLines = ERROR_PATTERNS.map((pattern) => printed.find((line) => pattern.test(line)));
  return errorLines.find(Boolean) ?? printed.at(-1);
}
