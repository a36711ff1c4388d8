import { ifPossible } from "../base/files.ts";
import { concat, decode, encode } from "../base/text.ts";

const NEWLINE = 10;

/** JSON values over a socket, one a line. */
export class Channel implements Disposable {
  #unread: Uint8Array = new Uint8Array();

  constructor(private readonly connection: Deno.Conn) {}

  async send(value: unknown): Promise<void> {
    const bytes = encode(`${JSON.stringify(value)}\n`);
    for (let sent = 0; sent < bytes.length;) sent += await this.connection.write(bytes.subarray(sent));
  }

  /** Throws once either side has closed. */
  async receive<Value>(): Promise<Value> {
    const pieces: Uint8Array[] = [];
    while (!this.#unread.includes(NEWLINE)) {
      pieces.push(this.#unread);
      const buffer = new Uint8Array(1 << 16);
      const count = await this.connection.read(buffer);
      if (count === null) throw new Deno.errors.UnexpectedEof();
      this.#unread = buffer.subarray(0, count);
    }
    const end = this.#unread.indexOf(NEWLINE);
    pieces.push(this.#unread.subarray(0, end));
    this.#unread = this.#unread.subarray(end + 1);
    return JSON.parse(decode(concat(pieces)));
  }

  [Symbol.dispose](): void {
    ifPossible(() => this.connection.close());
  }
}
