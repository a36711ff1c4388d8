import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { exists, ifPossible, isWithin } from "../../base/files.ts";
import { findCommand } from "../../system/search-path.ts";
import { installationsBehind } from "./installs-on-path.ts";
import type { Mount } from "./mount.ts";
import { isSystemPath } from "./system-mounts.ts";

/** Variables that say where a toolchain is, or which version of it to use. No other is inherited. */
export const LOCATING_VARIABLES: readonly string[] = [
  ...["NVM_DIR", "VOLTA_HOME", "FNM_DIR", "NODENV_ROOT", "COREPACK_HOME", "DENO_DIR"],
  ...["PYENV_ROOT", "PYENV_VERSION", "VIRTUAL_ENV", "CONDA_PREFIX"],
  ...["CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"],
  ...["GOROOT", "GOPATH", "GOMODCACHE", "GOCACHE", "GOTOOLCHAIN"],
  ...["JAVA_HOME", "MAVEN_HOME", "M2_HOME", "GRADLE_USER_HOME", "SDKMAN_DIR"],
  ...["RBENV_ROOT", "RBENV_VERSION", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR"],
];

/** Version managers, whose shims need their whole home: the variable that moves it, and where it usually is. */
const MANAGERS: readonly (readonly [string, string])[] = [
  ["NVM_DIR", ".nvm"],
  ["VOLTA_HOME", ".volta"],
  ["NODENV_ROOT", ".nodenv"],
  ["PYENV_ROOT", ".pyenv"],
  ["RBENV_ROOT", ".rbenv"],
  ["SDKMAN_DIR", ".sdkman"],
  ["ASDF_DATA_DIR", ".asdf"],
  ["MISE_DATA_DIR", ".local/share/mise"],
];

const EMPTY_MAVEN_SETTINGS = "<settings/>\n";

/** Files inside a toolchain that can hold a registry password, and what is shown in their place. */
const CREDENTIAL_FILES: Readonly<Record<string, string>> = {
  "etc/npmrc": "",
  ".npmrc": "",
  ".condarc": "",
  "pip.conf": "",
  "conf/settings.xml": EMPTY_MAVEN_SETTINGS,
};

export interface Toolchains {
  /** Shown read-only. Some may not exist. */
  readonly folders: readonly string[];
  /** Package caches, and settings that are made for the sandbox. */
  readonly mounts: readonly Mount[];
}

type Locate = (variable: string, usual: string) => string;

function cache(path: string, withoutOverlay: "read-only" | "omit" = "read-only"): Mount[] {
  return exists(path)
    ? [{ kind: "throwaway", path, withoutOverlay, isRarelyWritten: withoutOverlay === "read-only" }]
    : [];
}

function rust(locate: Locate): Mount[] {
  const cargo = locate("CARGO_HOME", ".cargo");
  const settings = ifPossible(() => Deno.readTextFileSync(join(cargo, "config.toml"))) ?? "";
  // The cache's folders are named after the registry mirror, so Cargo has to be told of the same one.
  const mirrors = settings.split(/^(?=\s*\[)/m).filter((table) => /^\s*\[source[.\]]/.test(table)).join("");
  const text = `${
    mirrors.replace(/(:\/\/)[^/@\s]+@/g, "$1").replace(/^\s*token\s*=.*$/gm, "")
  }\n[net]\noffline = true\n`;
  return [
    ...(exists(cargo) ? [{ kind: "memory", path: cargo } as const] : []),
    ...(exists(cargo) ? [{ kind: "text", path: join(cargo, "config.toml"), text } as const] : []),
    ...cache(join(cargo, "registry")),
    ...cache(join(cargo, "git")),
  ];
}

function go(locate: Locate, home: string): Mount[] {
  const modules = Deno.env.get("GOMODCACHE") || join(locate("GOPATH", "go").split(delimiter)[0], "pkg", "mod");
  // Compiled code in the build cache is keyed by content. But it also holds the results of tests that gil did not see run.
  const builds = cache(locate("GOCACHE", ".cache/go-build"), "omit");
  const alwaysRunTests: Mount = { kind: "text", path: join(home, ".config", "go", "env"), text: "GOFLAGS=-count=1\n" };
  return [...cache(modules), ...builds, ...(builds.length > 0 ? [alwaysRunTests] : [])];
}

function java(locate: Locate, home: string): Mount[] {
  const gradle = locate("GRADLE_USER_HOME", ".gradle");
  const text = (path: string, text: string): Mount[] => (exists(dirname(path)) ? [{ kind: "text", path, text }] : []);
  // Maven distrusts a cached artifact from a mirror that it has not been told of, and mirrors come with passwords.
  const trustCache = 'MAVEN_OPTS="-Daether.enhancedLocalRepository.trackingFilename=untracked $MAVEN_OPTS"\n';
  return [
    ...[".m2/repository", ".m2/wrapper"].flatMap((name) => cache(join(home, name))),
    ...text(join(home, ".m2", "settings.xml"), "<settings><offline>true</offline></settings>\n"),
    ...(exists(join(home, ".m2")) ? text(join(home, ".mavenrc"), trustCache) : []),
    ...text("/etc/maven/settings.xml", EMPTY_MAVEN_SETTINGS),
    ...["caches", "wrapper", "jdks"].flatMap((name) => cache(join(gradle, name))),
    ...text(join(gradle, "init.gradle"), "gradle.startParameter.offline = true\n"),
  ];
}

function node(locate: Locate, home: string): Mount[] {
  // npm would otherwise keep trying the absent network for over a minute before it failed.
  const settings: Mount = { kind: "text", path: join(home, ".npmrc"), text: "fetch-retries=0\n" };
  return [settings, ...cache(locate("COREPACK_HOME", ".cache/node/corepack"))];
}

function deno(locate: Locate): Mount[] {
  return ["npm", "remote"].flatMap((name) => cache(join(locate("DENO_DIR", ".cache/deno"), name)));
}

/** What each language needs besides its commands, by the command that shows it to be installed. */
const LANGUAGES: Readonly<Record<string, (locate: Locate, home: string) => Mount[]>> = {
  cargo: rust,
  go,
  java,
  node,
  deno,
};

/** Finds the toolchains that a search path points into. */
export function discoverToolchains(path: readonly string[], home: string): Toolchains {
  const locate: Locate = (variable, usual) => resolve(home, Deno.env.get(variable) || usual);
  const homes = ["JAVA_HOME", "GOROOT", "MAVEN_HOME"].flatMap((name) => Deno.env.get(name) || []).filter(isAbsolute);
  const installed = installationsBehind([...path, ...homes.map((folder) => join(folder, "bin"))], home);

  const managers = [...MANAGERS.map(([variable, usual]) => locate(variable, usual)), "/nix/store"];
  const rustup = findCommand("cargo", path) || findCommand("rustc", path) ? [locate("RUSTUP_HOME", ".rustup")] : [];
  return {
    folders: [
      ...managers.filter((manager) => installed.some((part) => isWithin(manager, part))),
      ...rustup,
      ...installed,
    ],
    mounts: Object.entries(LANGUAGES).flatMap((
      [command, needs],
    ) => (findCommand(command, path) ? needs(locate, home) : [])),
  };
}

/** Covers the credential files inside the toolchains. `folders` are all that were found, nested ones too. */
export function credentialCovers(folders: readonly string[]): Mount[] {
  const prefixes = new Set(["/usr", "/usr/local", ...folders.filter((folder) => !isSystemPath(folder))]);
  for (const folder of folders) if (folder.endsWith("/bin")) prefixes.add(dirname(folder));
  return [...prefixes].flatMap((prefix) => {
    return Object.entries(CREDENTIAL_FILES)
      .map(([name, text]) => ({ kind: "text" as const, path: join(prefix, name), text }))
      .filter(({ path }) => ifPossible(() => Deno.lstatSync(path).isFile));
  });
}
