/**
 * A stream's present state, as JSON rows by key. Rows are fetched when asked for, so the cost of a command does not grow
 * with history. Changes stay in this object: only the journal's commit makes them real.
 */
export class State {
  /** Undefined marks a removed row. */
  readonly changed: Map<string, unknown> = new Map();

  constructor(private readonly fetch: (key: string) => unknown = () => undefined) {}

  get<Value>(key: string): Value | undefined {
    return (this.changed.has(key) ? this.changed.get(key) : this.fetch(key)) as Value | undefined;
  }

  set(key: string, value: unknown): void {
    this.changed.set(key, value);
  }

  /** A copy to try events on. */
  draft(): State {
    return new State((key) => this.get(key));
  }
}
