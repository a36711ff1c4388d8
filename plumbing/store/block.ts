import { MIB } from "../cli/input.ts";
import { zlib } from "./builtins.ts";

const ZSTD_LEVEL = 1;
/** A block is closed once it has 1 MiB, and no member is larger than that. More can only be damage. */
const LARGEST_BLOCK = 2 * MIB;
const OUTPUT_PIECE = 1 << 18;

export function packBlock(bytes: Uint8Array): Uint8Array {
  const { zstdCompressSync, constants } = zlib();
  return zstdCompressSync(bytes, {
    params: { [constants.ZSTD_c_compressionLevel]: ZSTD_LEVEL },
    chunkSize: Math.min(bytes.length + 1024, OUTPUT_PIECE),
  });
}

/** Undefined for anything that is not a block. */
export function unpackBlock(data: Uint8Array): Uint8Array | undefined {
  try {
    return zlib().zstdDecompressSync(data, { chunkSize: OUTPUT_PIECE, maxOutputLength: LARGEST_BLOCK });
  } catch {
    return undefined;
  }
}
