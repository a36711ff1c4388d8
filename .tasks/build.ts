/** Makes `dist/`: the program as plain JavaScript, the Manual, and a launcher. */
import { cpSync, globSync, rmSync } from "node:fs";
import { basename } from "node:path";

/** Two levels down, as `porcelain/view/` is, so that the Manual is found by the same relative path. */
export const SCRIPTS = "dist/lib/gil";
/** The scripts that run in a `Worker`. Each is bundled whole, under its own name. */
const WORKERS = "plumbing/{worktree,watch,search}/{read,list,watch,index}-worker.ts";

/** Runs the Deno that is running this task, and stops if it fails. */
export async function deno(...args: string[]): Promise<void> {
  const { success, code } = await new Deno.Command(Deno.execPath(), { args }).spawn().status;
  if (!success) Deno.exit(code);
}

/**
 * A shell script, because starting Node first would take longer than most commands do. It takes the Deno that npm put
 * inside the package or beside it, or else the one that made this build, which a packed tarball does not name.
 */
function launcher(): string {
  return `#!/bin/sh
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
case $self in */*) dist=\${self%/*}/.. ;; *) dist=.. ;; esac

for deno in "$dist"/../node_modules/@deno/*/deno "$dist"/../../@deno/*/deno; do
  [ -x "$deno" ] && break
done
[ -x "$deno" ] || { [ -r "$dist/built-with" ] && IFS= read -r deno < "$dist/built-with"; }
[ -x "$deno" ] || deno=$(command -v deno) || {
  echo "gil: Deno was not found. Install or build gil again, or put Deno ${Deno.version.deno} on PATH." >&2
  exit 3
}

export DENO_NO_UPDATE_CHECK=1
exec "$deno" run --allow-all --no-config --no-lock --quiet "$dist/lib/gil/main.js" "$@"
`;
}

/** Before it starts, Deno reads every module that a literal `import()` names, which would be every command's. */
function withHiddenImports(code: string): string {
  return code.replace(/\bimport\(("\.\/[^"]+")\)/g, "import(String($1))");
}

/**
 * Once any library calls `require`, the bundler has every command import `node:module`, which takes longer than an
 * empty program does. All that is left to require in a bundle is the runtime's own modules.
 */
function withLazyRequire(code: string): string {
  const shim = /^import \{ createRequire as (\w+) \} from "node:module";\nvar __require = \1\(import\.meta\.url\);$/m;
  return code.replace(shim, "var __require = (name) => process.getBuiltinModule(name);");
}

function rewriteScripts(rewrite: (code: string) => string): void {
  for (const { name } of Deno.readDirSync(SCRIPTS)) {
    Deno.writeTextFileSync(`${SCRIPTS}/${name}`, rewrite(Deno.readTextFileSync(`${SCRIPTS}/${name}`)));
  }
}

export async function build(): Promise<void> {
  for (const folder of ["bin", "lib", "manual"]) rmSync(`dist/${folder}`, { recursive: true, force: true });
  await deno("bundle", "--quiet", "--code-splitting", "--outdir", SCRIPTS, "porcelain/main.ts", "porcelain/mod.ts");
  for (const worker of globSync(WORKERS)) {
    await deno("bundle", "--quiet", "--output", `${SCRIPTS}/${basename(worker, ".ts")}.js`, worker);
  }
  rewriteScripts((code) => withHiddenImports(withLazyRequire(code)));
  cpSync("manual", "dist/manual", { recursive: true });
  Deno.writeTextFileSync("dist/built-with", `${Deno.execPath()}\n`);
  Deno.mkdirSync("dist/bin");
  Deno.writeTextFileSync("dist/bin/gil", launcher(), { mode: 0o755 });
}

if (import.meta.main) await build();
