/** How long a right outlives its window's last request, which covers a hidden page's timers running once a minute. */
export const GRACE_MS = 120_000;

/** 122 random bits. */
export function secret(): string {
  return crypto.randomUUID().replaceAll("-", "");
}

interface Holder {
  requests: number;
  expiry?: ReturnType<typeof setTimeout>;
}

export interface Key extends Disposable {
  readonly text: string;
  /** Settles once a page has exchanged it. */
  readonly used: Promise<void>;
}

/** Who may answer for the person. A key is good once, and buys a right that lasts while its window is open. */
export class Rights implements Disposable {
  readonly #keys = new Map<string, () => void>();
  readonly #holders = new Map<string, Holder>();

  constructor(private readonly graceMs: number = GRACE_MS) {}

  get areHeld(): boolean {
    return this.#holders.size > 0;
  }

  /** Whether a window is waiting for news at this moment. */
  get areAttended(): boolean {
    return this.#holders.values().some(({ requests }) => requests > 0);
  }

  /** Disposing of the key withdraws it. */
  issueKey(): Key {
    const { promise, resolve } = Promise.withResolvers<void>();
    const text = secret();
    this.#keys.set(text, resolve);
    return { text, used: promise, [Symbol.dispose]: () => void this.#keys.delete(text) };
  }

  exchange(key: string): string | undefined {
    const markUsed = this.#keys.get(key);
    if (!markUsed) return undefined;
    this.#keys.delete(key);
    markUsed();
    const right = secret();
    this.#holders.set(right, { requests: 0 });
    this.attend(right)![Symbol.dispose]();
    return right;
  }

  /** Keeps a right alive for the length of a request. Undefined if there is no such right. */
  attend(right: string | null): Disposable | undefined {
    const holder = this.#holders.get(right ?? "");
    if (!holder) return undefined;
    clearTimeout(holder.expiry);
    holder.requests++;
    return {
      [Symbol.dispose]: () => {
        if (--holder.requests === 0) holder.expiry = setTimeout(() => this.#holders.delete(right!), this.graceMs);
      },
    };
  }

  [Symbol.dispose](): void {
    for (const { expiry } of this.#holders.values()) clearTimeout(expiry);
    this.#holders.clear();
  }
}
