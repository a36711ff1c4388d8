/** The value on a line, or undefined if the line is not JSON. */
export function jsonOn(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function* jsonLines(text: string): Generator<unknown> {
  for (const line of text.split("\n")) if (line !== "") yield jsonOn(line);
}
