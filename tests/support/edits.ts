import * as fc from "fast-check";
import { dirname, join } from "node:path";
import { ifPossible, removeAll } from "../../plumbing/base/files.ts";
import { type Project, project } from "./project.ts";

const KEY = "-----BEGIN PRIVATE KEY-----\n";
const FILES = ["a", "x.log", "d/a", "d/x.log", "d/e/a", "d/e/x.log", "f/a", "f/e/a", "d/.env", "d/k.pem"];
export const path = fc.constantFrom(...FILES, "d", "d/e", "f", "f/pyvenv.cfg");
const rules = fc.subarray(["*.log", "e/", "a", "/d", "!x.log", "!e", "!.env", "!k.pem", "!f"]);
const ruleFile = fc.constantFrom(".gitignore", "d/.gitignore", ".gilignore", "d/.gilignore", ".git/info/exclude");

export const edit = fc.oneof(
  fc.tuple(fc.constant("write"), path, fc.constantFrom("aaaa", "bbbb", KEY)),
  fc.tuple(fc.constant("write"), ruleFile, rules.map((lines) => lines.join("\n"))),
  fc.tuple(fc.constant("remove"), fc.oneof(path, ruleFile)),
  fc.tuple(fc.constant("swap"), path, path),
  fc.tuple(fc.constant("chmod"), path, fc.constantFrom(0o700, 0o755)),
  fc.tuple(fc.constant("link"), path, fc.constantFrom("a", "d")),
  fc.tuple(fc.constant("git"), fc.constantFrom("add -f", "rm -rf --cached"), path),
  fc.tuple(fc.constant("git"), fc.constantFrom("init", "-C d add -f"), fc.constantFrom("d", "x.log")),
);

export const EDITS = {
  write(p: Project, path: string, content: string) {
    Deno.mkdirSync(dirname(p.path(path)), { recursive: true });
    Deno.writeTextFileSync(p.path(path), content);
    Deno.utimeSync(p.path(path), 1000, 1000);
  },
  remove: (p: Project, path: string) => removeAll(p.path(path)),
  swap(p: Project, one: string, other: string) {
    const aside = join(p.outside, crypto.randomUUID());
    const moves = [[p.path(one), aside], [p.path(other), p.path(one)], [aside, p.path(other)]];
    for (const [from, to] of moves) ifPossible(() => Deno.renameSync(from, to));
  },
  chmod: (p: Project, path: string, mode: number) => Deno.chmodSync(p.path(path), mode),
  link(p: Project, path: string, target: string) {
    removeAll(p.path(path));
    Deno.symlinkSync(target, p.path(path));
  },
  git: (p: Project, words: string, path: string) => p.run(["git", ...words.split(" "), path]),
};

/** A git repository with the files that the edits are aimed at. */
export async function projectToEdit(): Promise<Project> {
  const p = project(Object.fromEntries(FILES.map((path) => [path, path.endsWith(".pem") ? KEY : "aaaa"])));
  await p.sh("git init -q; echo '*.log' > .gitignore");
  return p;
}
