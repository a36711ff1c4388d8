const PARTICLES = [
  "은 는 이 가 을 를 의 에 도 만 와 과 로 랑 란 나 들",
  "에서 에게 한테 께서 으로 부터 까지 보다 처럼 마다 조차 밖에 이나 이랑 이란 라는 라고 이라는 이라고 로서 로써 으로서 으로써",
];
/** The forms of 하다, 되다 and 이다, which make a verb of a noun. */
const ENDINGS = [
  "하다 한다 하는 하고 하면 하며 하기 하지 하여 해서 했다 했던 하나요 하는지 합니다 합니까 했습니다 했나요 해요 한 할 함",
  "되다 된다 되는 되고 되면 되어 됐다 되나요 되는지 됩니다 되었다 되었습니다 된 될 됨",
  "이다 입니다 입니까 인가 인가요 인지 인",
];
const SUFFIXES = [...PARTICLES, ...ENDINGS].flatMap((group) => group.split(" ")).sort((a, b) => b.length - a.length);
/** As in 파일들에서는. */
const MOST_SUFFIXES = 3;

export function isSuffix(word: string): boolean {
  return SUFFIXES.includes(word) || SUFFIXES.includes(stemOf(word)) && word !== stemOf(word);
}

function withoutSuffix(word: string, shortest: number): string {
  const suffix = SUFFIXES.find((each) => word.endsWith(each) && word.length - each.length >= shortest);
  return suffix ? word.slice(0, -suffix.length) : word;
}

/**
 * The word without its particles. Many nouns end as a particle does (경로, 결과), so only the first cut may leave a single
 * syllable, and the caller must still prefer the word as it was typed.
 */
export function stemOf(word: string): string {
  let stem = withoutSuffix(word, 2);
  if (stem === word) return withoutSuffix(word, 1);
  for (let count = 1; count < MOST_SUFFIXES; count++) stem = withoutSuffix(stem, 2);
  return stem;
}
