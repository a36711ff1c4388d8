import { ifPossible } from "../store/files.ts";
import { folderReader } from "./folder-reader.ts";
import { isSameListing } from "./listing.ts";
import { CLAIM, type ListerJob } from "./second-lister.ts";

function markUnchanged({ paths, listings, starts, claims }: ListerJob): void {
  // Folders are cached in the order in which the walk leaves them, so from the end these are the ones it reaches last.
  for (let index = paths.length - 1; index >= 0; index--) {
    if (Atomics.load(claims, index) !== CLAIM.open) continue;
    const listing = ifPossible(() => folderReader().list(paths[index]));
    const isUnchanged = listing && isSameListing(listing, listings.subarray(starts[index], starts[index + 1]));
    if (isUnchanged) Atomics.compareExchange(claims, index, CLAIM.open, CLAIM.unchanged);
  }
}

self.addEventListener("message", (event) => markUnchanged((event as MessageEvent<ListerJob>).data));
