import { dirname, join, relative } from "node:path";
import { ifPossible, isFolder, isWithin, realOrGiven } from "../../base/files.ts";
import { digestOf } from "../../store/digest.ts";
import type { Store } from "../../store/store.ts";
import { fingerprintByStatus } from "../policy/dependencies.ts";
import type { Mount } from "../policy/mount.ts";
import { copyFolder } from "./copy-folder.ts";
import { sandboxFolder, Scratch } from "./scratch.ts";

const ETC = "/etc";

function build(store: Store, parts: readonly Mount[], folder: string): void {
  using scratch = new Scratch(store);
  const draft = scratch.newFolder();
  for (const part of parts) {
    const copy = join(draft, relative(ETC, part.path));
    Deno.mkdirSync(dirname(copy), { recursive: true });
    if (part.kind === "text") Deno.writeTextFileSync(copy, part.text);
    else copyFolder(realOrGiven(part.path), copy);
  }
  Deno.renameSync(draft, folder);
}

/**
 * Replaces the many mounts in `/etc` with one, of a copy that is kept for as long as the originals do not change.
 * bubblewrap rereads the mount table for each mount, so they were a third of the time that it takes to start.
 */
export function withOneSettingsFolder(store: Store, mounts: readonly Mount[]): readonly Mount[] {
  const parts = mounts.filter(({ path }) => isWithin(ETC, path));
  const isCopyable = (part: Mount): boolean => part.kind === "text" || (part.kind === "read-only" && !part.source);
  if (parts.length === 0 || !parts.every(isCopyable) || isWithin(ETC, store.root)) return mounts;

  const content = parts.map((
    part,
  ) => (part.kind === "text" ? part : [part.path, fingerprintByStatus(realOrGiven(part.path))]));
  const source = join(sandboxFolder(store), `etc-${digestOf(content)}`);
  // This fails if another process got there first, or if something cannot be read.
  if (!isFolder(source)) ifPossible(() => build(store, parts, source));
  return isFolder(source)
    ? [...mounts.filter((mount) => !parts.includes(mount)), { kind: "read-only", path: ETC, source }]
    : mounts;
}
