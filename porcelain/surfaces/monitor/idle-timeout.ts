/** Longer than a page ever goes without asking. */
const IDLE_MS = 30_000;

/** Work that goes on only for as long as some page keeps asking for it. */
export class IdleTimeout implements AsyncDisposable {
  #running: AsyncDisposableStack | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `start` puts whatever has to be stopped on the stack. */
  constructor(private readonly start: (running: AsyncDisposableStack) => void) {}

  keep(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this[Symbol.asyncDispose](), IDLE_MS);
    if (!this.#running) this.start(this.#running = new AsyncDisposableStack());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearTimeout(this.#timer);
    const running = this.#running;
    this.#running = undefined;
    await running?.disposeAsync();
  }
}
