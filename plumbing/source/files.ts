/** What the analyses of source code are given, and which language a file is in. */

export interface SourceFile {
  readonly path: string;
  readonly text: string;
}

/** An added file has no `before`, and a deleted one no `after`. */
export interface FileChange {
  readonly path: string;
  readonly before?: string;
  readonly after?: string;
}

/** "javascript" includes TypeScript, and "cpp" includes C. */
export type Language = "python" | "javascript" | "go" | "rust" | "java" | "cpp" | "shell";

const EXTENSIONS: Record<Language, string> = {
  python: "py pyi pyw",
  javascript: "js mjs cjs jsx ts mts cts tsx",
  go: "go",
  rust: "rs",
  java: "java",
  cpp: "c h cc cpp cxx c++ hh hpp hxx h++ inl ipp",
  shell: "sh bash dash ksh zsh bats",
};

const UNPARSED_EXTENSIONS: ReadonlySet<string> = new Set(
  `adb ads asm astro awk bat cbl cjsx clj cljc cljs cmd cob coffee cr cs cu cuh d dart el elm erl ex exs f f03 f90 f95 fish
  fs fsx gd gleam glsl groovy hrl hs hx jl kt kts lean lhs lisp lua m ml mli mm mojo nim nix odin pas php pl pm ps1 psm1
  purs pxd pyx r raku rb re res rkt s scala scm sed sol sql sv svelte swift tcl v vala vb vhd vhdl vim vue wat wgsl zig`
    .split(/\s+/),
);

const BY_EXTENSION: ReadonlyMap<string, Language> = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, list]) => list.split(" ").map((each) => [each, language as Language])),
);

const INTERPRETERS: readonly (readonly [RegExp, Language])[] = [
  [/\b(python|pypy)[\d.]*\b/, "python"],
  [/\b(node|deno|bun|tsx)\b/, "javascript"],
  [/\b((ba|da|k|z|a)?sh|bats)\b/, "shell"],
];

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function extensionOf(path: string): string {
  const name = baseName(path);
  return name.includes(".") ? name.slice(name.lastIndexOf(".") + 1).toLowerCase() : "";
}

/** Whether the name is that of a file in any programming language, including those that gil cannot parse. */
export function isCode(path: string): boolean {
  const extension = extensionOf(path);
  return BY_EXTENSION.has(extension) || UNPARSED_EXTENSIONS.has(extension);
}

/** By its extension, or else its `#!` line. Undefined for a language that gil cannot parse. */
export function languageOf({ path, text }: SourceFile): Language | undefined {
  const shebang = /^\uFEFF?#!.{0,200}/.exec(text)?.[0] ?? "";
  return BY_EXTENSION.get(extensionOf(path)) ?? INTERPRETERS.find(([name]) => name.test(shebang))?.[1];
}
