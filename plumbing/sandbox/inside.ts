import { ifPossible } from "../base/files.ts";
import { writeDifferences } from "../restore/checkout.ts";
import type { Store } from "../store/store.ts";
import type { Difference } from "../store/tree-diff.ts";
import { cString, libc, O_CLOEXEC, O_DIRECTORY } from "../system/libc.ts";
import { type Identity, isGone } from "./process/identity.ts";

/**
 * Changes the project in a sandbox that is still held, through its mount, since an overlay's layers must not be written
 * while it is mounted. False if that failed, after which what the sandbox shows is not known.
 */
export function writeInside(store: Store, identity: Identity, differences: readonly Difference[]): boolean {
  if (differences.length === 0) return true;
  const descriptor = libc()!.open(cString(`/proc/${identity.pid}/root${store.root}`), O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const folder = `/proc/self/fd/${descriptor}`;

  const isWritten = ifPossible(() => {
    // Asked once it is open: if the PID had passed to another process, this would be the live project.
    if (isGone(identity) || Deno.statSync(folder).dev === Deno.statSync(store.root).dev) return false;
    writeDifferences(store.objects, folder, differences);
    return true;
  });
  libc()!.close(descriptor);
  return isWritten ?? false;
}
