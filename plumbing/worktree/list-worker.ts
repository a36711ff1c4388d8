import { ifPossible } from "../store/files.ts";
import { folderReader } from "./folder-reader.ts";
import { hasSameEntries, hasSameFolderStat } from "./listing.ts";
import { CLAIM, type ListerJob } from "./second-lister.ts";

function markUnchanged({ paths, listings, spans, claims }: ListerJob): void {
  // Folders are cached in the order in which the walk leaves them, so from the end these are the ones it reaches last.
  for (let index = paths.length - 1; index >= 0; index--) {
    if (Atomics.load(claims, index) !== CLAIM.open) continue;
    const known = new Uint32Array(listings, spans[index * 2], spans[index * 2 + 1]);
    const listing = ifPossible(() => folderReader().list(paths[index], known));
    const isUnchanged = listing && hasSameFolderStat(listing, known) && hasSameEntries(listing, known);
    if (isUnchanged) Atomics.compareExchange(claims, index, CLAIM.open, CLAIM.unchanged);
  }
}

self.addEventListener("message", (event) => markUnchanged((event as MessageEvent<ListerJob>).data));
