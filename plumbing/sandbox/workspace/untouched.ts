import { join } from "node:path";
import { ifPossible } from "../../base/files.ts";
import { folderReader } from "../../system/folder-reader.ts";
import { cString, libc } from "../../system/libc.ts";
import { entriesOf, hasSameEntries, type Listing } from "../../system/listing.ts";

interface Seen {
  readonly marks: string;
  readonly listing: Listing;
}

/** A change in the tick that made the folder leaves its times alone, so its attributes and names are compared too. */
function marksOf(folder: string): string {
  return `${folderReader().status(folder)?.stamp} ${libc()!.llistxattr(cString(folder), null, 0)}`;
}

/** Looks at a folder of a few mount points, and returns what tells whether nothing at all has been done in it since. */
export function noteAsUntouched(root: string): () => boolean {
  const seen = new Map<string, Seen>();

  function visit(folder: string): boolean {
    const listing = folderReader().list(folder);
    seen.set(folder, { marks: marksOf(folder), listing });
    return entriesOf(listing).every(({ name, kind }) => kind !== "folder" || visit(join(folder, name)));
  }

  // Parents come first, so a folder that has become a link is never followed.
  const isSame = ([folder, { marks, listing }]: [string, Seen]): boolean =>
    marksOf(folder) === marks && hasSameEntries(folderReader().list(folder), listing);
  const isReadable = ifPossible(() => visit(root));
  return () => (isReadable && ifPossible(() => [...seen].every(isSame))) ?? false;
}
