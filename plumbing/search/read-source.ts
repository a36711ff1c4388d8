import { join } from "node:path";
import type { Store } from "../store/store.ts";
import { readVerified } from "./read-file.ts";
import { reportAt } from "./reports.ts";
import type { Section } from "./sections.ts";
import { pathOf, type Source } from "./sources.ts";

/** All of a document or a Report. */
export function readStored(store: Store, { kind, hash, event }: Source): Uint8Array {
  return kind === "document" ? store.objects.read(hash) : reportAt(store, event!).bytes;
}

/** The index holds no text. Undefined if a file has changed since the scan. */
export async function readSection(store: Store, source: Source & Section): Promise<Uint8Array | undefined> {
  const { start, size, digest } = source;
  if (source.kind !== "file") return readStored(store, source).subarray(start, start + size);
  return await readVerified(join(store.root, pathOf(source)), start, size, digest ?? source.hash);
}
