import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { exists, ifPossible, isWithin } from "../../base/files.ts";
import { peekAtFile } from "../../base/input.ts";
import { isSystemPath } from "./system-mounts.ts";

/** A folder that holds one of these is a toolchain and nothing else, so all of it can be shown. */
const TOOLCHAIN_MARKERS = [
  "conda-meta",
  "pyvenv.cfg",
  "lib/jvm.cfg",
  "pkg/tool",
  "bin/m2.conf",
  "Cellar",
  "lib/rustlib",
];
/** Of any other folder with a `bin`, such as a checkout of the user's, only these are shown. */
const INSTALLED_FOLDERS = ["lib", "lib64", "libexec", "include", "share"];
const COMMAND_FOLDERS = ["bin", "sbin", "condabin"];
/** `/usr/bin` is too large to search for links on every run, so only these are looked up there. */
const COMMON_COMMANDS = [
  "node",
  "npm",
  "python",
  "python3",
  "go",
  "cargo",
  "java",
  "mvn",
  "gradle",
  "cc",
  "cmake",
  "ruby",
];
const MOST_LINK_HOPS = 16;

/** What has to be visible for the commands in a folder to work. */
function installationOf(folder: string, home: string): string[] {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages) return [folder, packages];
  const prefix = dirname(folder);
  if (!COMMAND_FOLDERS.includes(basename(folder)) || isWithin(prefix, home)) return [folder];
  // `~/.local/share` is the user's own data.
  if (prefix === join(home, ".local")) return [folder, join(prefix, "lib")];
  if (TOOLCHAIN_MARKERS.some((marker) => exists(join(prefix, marker)))) return [prefix];
  return [folder, ...INSTALLED_FOLDERS.map((name) => join(prefix, name))];
}

function linksIn(folder: string): string[] {
  if (isSystemPath(folder) && !folder.startsWith("/usr/local/")) {
    return COMMON_COMMANDS.map((name) => join(folder, name));
  }
  const entries = ifPossible(() => [...Deno.readDirSync(folder)]) ?? [];
  return entries.filter((entry) => entry.isSymlink).map(({ name }) => join(folder, name));
}

/** Each path that a link leads through. */
function* hopsOf(link: string): Generator<string> {
  for (let path = link, count = 0; count < MOST_LINK_HOPS; count++) {
    const target = ifPossible(() => resolve(Deno.realPathSync(dirname(path)), Deno.readLinkSync(path)));
    if (!target) return;
    yield path = target;
  }
}

/** The folder of the interpreter that a virtual environment was made from. */
function interpreterFolder(commands: string): string | undefined {
  const settings = peekAtFile(join(dirname(commands), "pyvenv.cfg"));
  return /^home\s*=\s*(\/.*?)\s*$/m.exec(settings ?? "")?.[1];
}

/** Every path outside the system that the commands in these folders live in or lead to. Some may not exist. */
export function installationsBehind(commandFolders: readonly string[], home: string): string[] {
  const found = new Set<string>();
  const seen = new Set<string>();

  function addFolder(folder: string | undefined, followsLinks: boolean): void {
    if (!folder || seen.has(`${followsLinks}${folder}`)) return;
    seen.add(`${followsLinks}${folder}`);
    const real = ifPossible(() => Deno.realPathSync(folder));
    if (!real) return;
    for (const path of new Set([folder, real])) {
      if (!isSystemPath(path)) installationOf(path, home).forEach((part) => found.add(part));
    }
    const interpreter = interpreterFolder(folder);
    addFolder(interpreter, false);
    if (followsLinks || interpreter) linksIn(folder).flatMap((link) => [...hopsOf(link)]).forEach(addTarget);
  }

  function addTarget(path: string): void {
    const folder = dirname(path);
    if (isSystemPath(path)) return;
    if (COMMAND_FOLDERS.includes(basename(folder)) || folder.includes("/node_modules/")) addFolder(folder, false);
    else if (ifPossible(() => Deno.statSync(path).isFile)) found.add(path);
  }

  for (const folder of commandFolders.filter(isAbsolute)) addFolder(resolve(folder), true);
  return [...found];
}
