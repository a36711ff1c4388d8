const DEEPEST_NESTING = 64;
const MOST_VALUES = 1_000_000;
const MOST_KEYS = 100_000;

const [QUOTE, BACKSLASH, COMMA, COLON] = Array.from('"\\,:', (code) => code.charCodeAt(0));
const [OPEN_ARRAY, OPEN_OBJECT, CLOSE_ARRAY, CLOSE_OBJECT] = Array.from("[{]}", (code) => code.charCodeAt(0));

/** The place of the quote that ends a string, or the end of the text. */
function endOfString(json: string, opened: number): number {
  let at = opened + 1;
  while (at < json.length && json.charCodeAt(at) !== QUOTE) at += json.charCodeAt(at) === BACKSLASH ? 2 : 1;
  return at;
}

/**
 * Why JSON is too much to parse, if it is, as words that follow its name. A limit on bytes is not enough, because
 * `JSON.parse` can take a hundred bytes of memory for each that it reads. The text need not be valid.
 */
export function exceededLimit(json: string): string | undefined {
  const keysAtEachLevel: number[] = [0];
  let values = 0;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = endOfString(json, at);
    else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) keysAtEachLevel.pop();
    else if (code === COLON && ++keysAtEachLevel[keysAtEachLevel.length - 1] > MOST_KEYS) {
      return `has an object with more than ${MOST_KEYS} keys`;
    } else if (code === COMMA || code === OPEN_ARRAY || code === OPEN_OBJECT) {
      if (++values > MOST_VALUES) return `has more than ${MOST_VALUES} values`;
      if (code !== COMMA && keysAtEachLevel.push(0) > DEEPEST_NESTING + 1) {
        return `nests more than ${DEEPEST_NESTING} levels deep`;
      }
    }
  }
}
