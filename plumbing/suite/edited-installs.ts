/** Finds installed files that were edited by hand, from what the installer itself left behind. */
import { dirname, join } from "node:path";
import { linesOf, parseJsonc, tableAt } from "../base/config-formats.ts";
import { crypto } from "../base/builtins.ts";
import { exists, ifPossible, namesIn } from "../base/files.ts";
import { MIB, peekAtFile } from "../base/input.ts";
import { childPath } from "../store/tree.ts";
import { folderReader } from "../system/folder-reader.ts";
import { entriesOf, STAT } from "../system/listing.ts";

/** What npm, pnpm and Yarn write when they have finished. */
const MARKERS = [".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"];
/** Packages write other kinds of file for themselves, such as downloaded programs and logs. */
const LOADED_BY_NODE = /\.([cm]?[jt]sx?|json)$/;
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall"];
/** A copy or an unpacking writes one file after another, with no pause this long. */
const LONGEST_PAUSE_MS = 2000;
const LONGEST_POSTINSTALL_MS = 5 * 60_000;
const RECORD_ROW = /^"?(.*?)"?,(sha256|sha384|sha512)=([\w-]+)=*,\d+$/;

/** In milliseconds, by each file's path. */
type ModifiedTimes = ReadonlyMap<string, number>;

/** By their paths from `top`. Links are not followed. */
function filesBelow(top: string, enters: (name: string) => boolean): ModifiedTimes {
  const files = new Map<string, number>();
  const folders = [""];
  for (const folder of folders) {
    const listing = ifPossible(() => folderReader().list(join(top, folder))) ?? new Uint32Array();
    for (const { name, kind, offset } of entriesOf(listing)) {
      const modifiedMs = listing[offset + STAT.mtime] * 1000 + listing[offset + STAT.mtimeNs] / 1e6;
      if (kind === "file") files.set(childPath(folder, name), modifiedMs);
      else if (kind === "folder" && enters(name)) folders.push(childPath(folder, name));
    }
  }
  return files;
}

/** The time of the last file in the unbroken series of writes that goes on from `startMs`. */
function endOfWrites(files: ModifiedTimes, startMs: number): number {
  let end = startMs;
  for (const time of Float64Array.from(files.values().filter((each) => each > startMs)).sort()) {
    if (time - end < LONGEST_PAUSE_MS) end = time;
  }
  return end;
}

/** A digest is in base64url or, from some installers, in hex. */
function hasDigest(path: string, algorithm: string, digest: string): boolean {
  const bytes = ifPossible(() => Deno.readFileSync(path));
  const hash = bytes && crypto().createHash(algorithm).update(bytes).digest();
  return !hash || hash.toString("base64url") === digest || hash.toString("hex") === digest;
}

function editedInSitePackages(folder: string): string[] {
  const files = filesBelow(folder, (name) => name !== "__pycache__");
  const [edited, intact] = [new Set<string>(), new Set<string>()];
  for (const [record, recordedMs] of files) {
    if (!/^[^/]+\.dist-info\/RECORD$/.test(record)) continue;
    const differing: string[] = [];
    let mayBeCopy = false;
    for (const row of linesOf(peekAtFile(join(folder, record), 64 * MIB) ?? "")) {
      const [, path = "", algorithm, digest] = RECORD_ROW.exec(row) ?? [];
      // Tools that move an environment rewrite its `.pth` files and metadata.
      if (!files.has(path) || /\.pth$|\.dist-info\/|^__editable__/.test(path)) continue;
      const isNewer = files.get(path)! > recordedMs;
      if (isNewer && !hasDigest(join(folder, path), algorithm, digest)) differing.push(path);
      else {
        intact.add(path);
        mayBeCopy ||= isNewer;
      }
    }
    // Some wheels are published with a wrong record, so a file that came with the rest of a copy was not edited.
    const end = mayBeCopy && differing.length > 0 ? endOfWrites(files, recordedMs) : recordedMs;
    for (const path of differing) if (files.get(path)! > end) edited.add(path);
  }
  // Two packages may install the same file, and then only one of their records fits.
  return [...edited.difference(intact)];
}

function editedInVirtualEnvironment(folder: string): string[] {
  const places = ["Lib/site-packages", ...namesIn(join(folder, "lib")).map((name) => `lib/${name}/site-packages`)];
  return places.filter((place) => exists(join(folder, place))).flatMap((place) => {
    return editedInSitePackages(join(folder, place)).map((path) => `${place}/${path}`);
  });
}

/** The folder of the package that a path in `node_modules` belongs to, and the path from its name on. */
function packageOf(path: string): { folder: string; named: string } | undefined {
  const [, above = "", name, rest] = /^(.*\/node_modules\/)?((?:@[^/]+\/)?[^/.][^/]*)(\/.+)$/s.exec(path) ?? [];
  return name ? { folder: above + name, named: name + rest } : undefined;
}

/** When the installer finished or, if the folder was copied since and its times were not kept, when the copy did. */
function installEnd(files: ModifiedTimes): number {
  const latest = (paths: Iterable<string>): number =>
    Iterator.from(paths).reduce((time, path) => Math.max(time, files.get(path) ?? 0), 0);
  const markedMs = latest(MARKERS);
  const lastPackageMs = latest(files.keys().filter((path) => path.endsWith("/package.json")));
  return markedMs > lastPackageMs ? markedMs : endOfWrites(files, lastPackageMs);
}

/** The paths, each from its package's name on, that patch-package changes. */
function patchedPaths(project: string): Set<string> {
  const folder = join(project, "patches");
  const lines = namesIn(folder).flatMap((name) => linesOf(peekAtFile(join(folder, name)) ?? ""));
  return new Set(lines.flatMap((line) => /^\+\+\+ b\/(?:.*\/)?node_modules\/(.*?)\s*$/.exec(line)?.[1] ?? []));
}

function editedInNodeModules(top: string): string[] {
  const files = filesBelow(top, (name) => !name.startsWith(".") || name === ".pnpm" || name === ".store");
  const scriptsOf = (folder: string): Record<string, unknown> =>
    tableAt(parseJsonc(peekAtFile(join(folder, "package.json"))), "scripts");
  // The project's own script runs after the installer has written its marker, and may write anywhere.
  const { postinstall } = scriptsOf(dirname(top));
  const hasOwnScript = typeof postinstall === "string" && !/^(npx )?(patch-package|husky)[\w -]*$/.test(postinstall);
  const end = installEnd(files) + (hasOwnScript ? LONGEST_POSTINSTALL_MS : 0);

  const later = [...files.keys()].filter((path) => files.get(path)! > end && LOADED_BY_NODE.test(path));
  const patched = later.length > 0 ? patchedPaths(dirname(top)) : new Set();
  return later.filter((path) => {
    const owner = packageOf(path);
    if (!owner || patched.has(owner.named) || !files.has(`${owner.folder}/package.json`)) return false;
    if (/\/_*(cache|generated|te?mp)_*\//i.test(owner.named) || files.has(`${owner.folder}/binding.gyp`)) return false;
    const scripts = scriptsOf(join(top, owner.folder));
    return !INSTALL_SCRIPTS.some((name) => name in scripts);
  });
}

/** The edited files of a `node_modules` folder or a Python virtual environment, by their paths from it. */
export function editedSinceInstall(folder: string): string[] {
  const isVirtualEnvironment = exists(join(folder, "pyvenv.cfg"));
  return (isVirtualEnvironment ? editedInVirtualEnvironment(folder) : editedInNodeModules(folder)).sort();
}
