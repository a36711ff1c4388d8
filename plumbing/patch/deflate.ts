import { zlib } from "../base/builtins.ts";

const HEADER = [0x78, 0x9c];
const EMPTY_LAST_BLOCK = [0x03, 0x00];
const ADLER_MODULUS = 65521;
/** As many bytes as can be summed before the sums outgrow a small integer. */
const ADLER_RUN = 2048;

function adler32(sums: { low: number; high: number }, bytes: Uint8Array): void {
  let { low, high } = sums;
  for (let start = 0; start < bytes.length; start += ADLER_RUN) {
    const end = Math.min(start + ADLER_RUN, bytes.length);
    for (let at = start; at < end; at++) high += low += bytes[at];
    [low, high] = [low % ADLER_MODULUS, high % ADLER_MODULUS];
  }
  Object.assign(sums, { low, high });
}

/** One zlib stream (RFC 1950) for all the pieces. The library streams only asynchronously, and a patch is a plain iterator. */
export function* deflated(pieces: Iterable<Uint8Array>): Generator<Uint8Array> {
  const sums = { low: 1, high: 0 };
  yield Uint8Array.from(HEADER);
  for (const piece of pieces) {
    adler32(sums, piece);
    yield zlib().deflateRawSync(piece, { finishFlush: zlib().constants.Z_SYNC_FLUSH });
  }
  yield Uint8Array.of(...EMPTY_LAST_BLOCK, sums.high >> 8, sums.high, sums.low >> 8, sums.low);
}
