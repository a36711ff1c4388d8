/** Text from an earlier turn that this one is shown, and the files that it may quote. */
export interface QuotingText {
  readonly text: string;
  readonly quotes: readonly string[];
}

/** What a key or a password looks like. */
const TOKEN = /[\w+/.~-]{8,}/g;

/** Keeps track of which files a text may quote, so that `forget` can find every copy of a leaked one. */
export class QuotedFiles {
  readonly #read = new Set<string>();

  constructor(private readonly earlier: readonly QuotingText[] = []) {}

  add(paths: readonly string[]): void {
    paths.forEach((path) => this.#read.add(path));
  }

  inPrompt(): string[] {
    return this.#with(this.earlier);
  }

  /** A reply does not inherit all that its prompt quoted, or every turn would list every file that was ever read. */
  inReply(reply: string): string[] {
    const tokens = reply.match(TOKEN)?.filter((token) => /\d/.test(token)).map((token) => token.replace(/\.+$/, ""));
    return this.#with(this.earlier.filter(({ text }) => tokens?.some((token) => text.includes(token))));
  }

  #with(sources: readonly QuotingText[]): string[] {
    return [...new Set([...this.#read, ...sources.flatMap(({ quotes }) => quotes)])];
  }
}
