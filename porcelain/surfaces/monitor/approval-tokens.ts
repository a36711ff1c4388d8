/** How long a token outlives its window's last request, which covers a hidden page's timers running once a minute. */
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

/** Who may answer for the person. A key is good once, and is exchanged for a token that lasts while its window is open. */
export class ApprovalTokens implements Disposable {
  readonly #keys = new Map<string, () => void>();
  readonly #holders = new Map<string, Holder>();

  constructor(private readonly graceMs: number = GRACE_MS) {}

  get areHeld(): boolean {
    return this.#holders.size > 0;
  }

  /** Whether a window is polling at this moment. */
  get arePolling(): boolean {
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
    const token = secret();
    this.#holders.set(token, { requests: 0 });
    this.keepAlive(token)![Symbol.dispose]();
    return token;
  }

  /** Keeps a token alive for the length of a request. Undefined if there is no such token. */
  keepAlive(token: string | null): Disposable | undefined {
    const holder = this.#holders.get(token ?? "");
    if (!holder) return undefined;
    clearTimeout(holder.expiry);
    holder.requests++;
    return {
      [Symbol.dispose]: () => {
        if (--holder.requests === 0) holder.expiry = setTimeout(() => this.#holders.delete(token!), this.graceMs);
      },
    };
  }

  [Symbol.dispose](): void {
    for (const { expiry } of this.#holders.values()) clearTimeout(expiry);
    this.#holders.clear();
  }
}
