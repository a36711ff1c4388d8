/** Tells a change to a project's dependencies from a change to its own version, scripts or description. */
import {
  canonical,
  isTable,
  linesOf,
  parseIni,
  parseJsonc,
  parseToml,
  stringsIn,
  type Table,
  tableAt,
  valueAt,
} from "../base/config-formats.ts";
import type { TreeFiles } from "../store/tree-files.ts";
import { childPath, nameOf, parentPath } from "../store/tree.ts";
import { workspaceMembers } from "./trace/package-scripts.ts";

const NEVER_INSTALLED = /(^|\/)(_*fixtures?_*|testdata|test-data|templates?|examples?|docs?)\//;

/** What a file says of the dependencies, in any order. Undefined if it is malformed. */
type Reader = (text: string | undefined, files: TreeFiles) => readonly string[] | undefined;

function fromData(
  parse: (text?: string) => Table | undefined,
  read: (document: Table, files: TreeFiles) => string[],
): Reader {
  return (text, files) => {
    const document = parse(text);
    return document && read(document, files);
  };
}

/** Each value below these dotted keys, with its own key. Moving one to another group changes nothing that is installed. */
function valuesUnder(document: Table, keys: string): string[] {
  function flatten(value: unknown, name: string): string[] {
    if (isTable(value)) return Object.entries(value).flatMap(([key, inner]) => flatten(inner, `${name} ${key}`));
    if (Array.isArray(value)) return value.map((item) => canonical(item).replace(/\s/g, "").toLowerCase());
    return value === undefined ? [] : [`${name} ${value}`];
  }
  return keys.trim().split(/\s+/).flatMap((key) => flatten(valueAt(document, ...key.split(".")), ""));
}

function tablesIn(value: unknown): Table[] {
  return [value].flat().filter(isTable);
}

const packageJson = fromData(parseJsonc, (manifest, files) => {
  const members = workspaceMembers(files, "").map((path) => parseJsonc(files.text(path))?.name);
  const keys =
    "dependencies devDependencies optionalDependencies peerDependencies overrides resolutions pnpm.overrides pnpm.patchedDependencies";
  return valuesUnder(manifest, keys).filter((entry) => !members.includes(entry.split(" ")[1]));
});

const packageLock = fromData(parseJsonc, (lock) => {
  const nested = (entry: unknown): string[] =>
    Object.entries(tableAt(entry, "dependencies")).flatMap((
      [name, inner],
    ) => [`${name} ${valueAt(inner, "version")}`, ...nested(inner)]);
  if (!lock.packages) return nested(lock);
  return Object.entries(tableAt(lock, "packages")).flatMap(([path, entry]) => {
    if (!path.includes("node_modules/") || valueAt(entry, "link")) return [];
    const commit = stringsIn(valueAt(entry, "resolved")).filter((address) => address.startsWith("git"));
    return [path.split("node_modules/").at(-1), valueAt(entry, "version"), ...commit].join(" ");
  });
});

function contentLines(text: string = ""): string[] {
  return linesOf(text).map((line) => line.replace(/(^|\s)#.*/, "").trimEnd()).filter(Boolean);
}

/** The indented lines under each line that is not indented. */
function blocksOf(text: string | undefined): { head: string; lines: string[] }[] {
  const blocks: { head: string; lines: string[] }[] = [];
  for (const line of contentLines(text)) {
    if (/^\s/.test(line)) blocks.at(-1)?.lines.push(line);
    else blocks.push({ head: line, lines: [] });
  }
  return blocks;
}

function linesUnder(heads: RegExp, wanted: RegExp = /./): Reader {
  return (text) =>
    blocksOf(text).filter(({ head }) => heads.test(head)).flatMap(({ lines }) =>
      lines.filter((line) => wanted.test(line))
    )
      .map((line) => line.replace(/["'\s]/g, ""));
}

const yarnLock: Reader = (text) =>
  blocksOf(text).filter(({ head }) => !/@workspace:|^__metadata/.test(head)).flatMap(({ head, lines }) => {
    const name = /^"?(@?[^@]*)/.exec(head)![1];
    return lines.filter((line) => /^ {2}(version|resolved.*git|resolution)/.test(line)).map((line) => name + line);
  });

function requirementsIn(text: string | undefined): string[] {
  const lines = contentLines(text).map((line) => line.replace(/--hash[= ]\S+|\\$|\s/g, "").toLowerCase());
  return lines.filter(Boolean);
}

const pyproject = fromData(parseToml, (document) =>
  valuesUnder(
    document,
    `project.dependencies project.optional-dependencies dependency-groups tool.pdm.dev-dependencies
    tool.poetry.dependencies tool.poetry.dev-dependencies tool.poetry.group
    tool.uv.sources tool.uv.dev-dependencies tool.uv.override-dependencies tool.uv.constraint-dependencies`,
  ).filter((entry) => !entry.startsWith(" python ")));

const setupCfg: Reader = (text) => {
  const { options, "options.extras_require": extras } = parseIni(text);
  return [options?.install_requires, options?.tests_require, ...Object.values(extras ?? {})].flatMap(requirementsIn);
};

/** The strings in each list or table that is assigned to a name such as `install_requires`. */
const setupPy: Reader = (text = "") => {
  const tokens = text.match(/#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S/g) ?? [];
  const found: string[] = [];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    const opensList = tokens[index - 1] === "=" && /require|dep(s|endencies)|extras/i.test(tokens[index - 2]);
    if ("[{(".includes(token) && (depth > 0 || opensList)) depth++;
    else if ("]})".includes(token) && depth > 0) depth--;
    else if (depth > 0 && /^["']./.test(token)) found.push(...requirementsIn(token.slice(1, -1)));
  }
  return found;
};

const pythonLock = fromData(parseToml, (lock) =>
  tablesIn(lock.package ?? lock.packages).flatMap((entry) => {
    const source = tableAt(entry, "source");
    const isOwn = source.editable ?? source.virtual ?? source.directory ?? entry.directory ??
      source.type === "directory";
    return isOwn ? [] : [entry.name, entry.version, source.git, source.resolved_reference].join(" ");
  }));

const pipfileLock = fromData(
  parseJsonc,
  (lock) =>
    Object.entries({ ...tableAt(lock, "default"), ...tableAt(lock, "develop") })
      .map(([name, entry]) => [name, valueAt(entry, "version"), valueAt(entry, "ref")].join(" ")),
);

const composerLock = fromData(parseJsonc, (lock) =>
  [...tablesIn(lock.packages), ...tablesIn(lock["packages-dev"])]
    .map((entry) => [entry.name, entry.version, valueAt(entry, "source", "reference")].join(" ")));

const bunLock = fromData(
  parseJsonc,
  (lock) =>
    Object.values(tableAt(lock, "packages")).flatMap((entry) => stringsIn(entry).slice(0, 1))
      .filter((entry) => !entry.includes("@workspace:")),
);

const rubyManifest: Reader = (text) =>
  contentLines(text).filter((line) => /^\s*gem\b|\.add_\w*dependency\b/.test(line)).map((line) =>
    line.replace(/["'\s]/g, "")
  );

const READERS: readonly (readonly [RegExp, Reader])[] = [
  [/^(package|bower)\.json$/, packageJson],
  [/^(package-lock|npm-shrinkwrap)\.json$/, packageLock],
  [/^yarn\.lock$/, yarnLock],
  [/^pnpm-lock\.yaml$/, linesUnder(/^(packages|patchedDependencies):/, /^ {2}\S|^ {4}hash:/)],
  [/^pnpm-workspace\.yaml$/, linesUnder(/^(catalogs?|overrides|patchedDependencies):/)],
  [/^bun\.lock$/, bunLock],
  [/^bun\.lockb$/, () => undefined],
  [/^pyproject\.toml$/, pyproject],
  [/^setup\.cfg$/, setupCfg],
  [/^setup\.py$/, setupPy],
  [/(requirements|constraints).*\.(txt|in)$/, requirementsIn],
  [/^((uv|poetry|pdm)\.lock|pylock\.(.*\.)?toml)$/, pythonLock],
  [/^Pipfile$/, fromData(parseToml, (document) => valuesUnder(document, "packages dev-packages"))],
  [/^Pipfile\.lock$/, pipfileLock],
  [/^Gemfile$|\.gemspec$/, rubyManifest],
  [/^Gemfile\.lock$/, linesUnder(/^(GEM|GIT)$/, /^ {4}\S|revision:/)],
  [/^composer\.json$/, fromData(parseJsonc, (document) => valuesUnder(document, "require require-dev"))],
  [/^composer\.lock$/, composerLock],
];

/** These resolve their packages for each tree, unless they use a `vendor` folder. */
const VENDORED_READERS: readonly (readonly [RegExp, Reader])[] = [
  [/^go\.mod$/, (text) => contentLines(text).flatMap((line) => /\S+ v\d\S*/.exec(line) ?? [])],
  [
    /^Cargo\.lock$/,
    fromData(
      parseToml,
      (lock) =>
        tablesIn(lock.package).filter(({ source }) => source).map(({ name, version, source }) =>
          `${name} ${version} ${source}`
        ),
    ),
  ],
];

/**
 * The manifests and lock files in which dependencies changed, for packages that are installed outside the tree.
 * `installed` lists the dependency folders that gil leaves alone, which shows whether there is an ignored `vendor`.
 */
export function changedDependencies(
  before: TreeFiles,
  after: TreeFiles,
  changedPaths: readonly string[],
  installed: readonly string[] = [],
): string[] {
  return changedPaths.filter((path) => {
    const folder = parentPath(path);
    const name = nameOf(folder) === "requirements" ? `requirements-${nameOf(path)}` : nameOf(path);
    const readers = installed.includes(childPath(folder, "vendor")) ? [...READERS, ...VENDORED_READERS] : READERS;
    const read = readers.find(([pattern]) => pattern.test(name))?.[1];
    const hasOwnInstall = installed.some((each) => parentPath(each) === folder);
    if (!read || (NEVER_INSTALLED.test(path) && !hasOwnInstall)) return false;
    if ([before, after].some((files) => files.has(path) && files.text(path) === undefined)) return true;

    const [old, present] = [before, after].map((files) => read(files.text(path), files));
    if (!old || !present) return before.text(path) !== after.text(path);
    return new Set(old).symmetricDifference(new Set(present)).size > 0;
  });
}
