/** Makes `dist/`: the program as plain JavaScript, the Manual, and a launcher. */
import { cpSync, rmSync } from "node:fs";
import { bundle } from "./bundle.ts";

/** Two levels down, as `porcelain/view/` is, so that the Manual is found by the same relative path. */
export const SCRIPTS = "dist/lib/gil";

/**
 * A shell script, because starting Node first would take longer than most commands do. It takes the Deno that npm put
 * inside the package or beside it, or else the one that made this build, which a packed tarball does not name.
 * Without `--unstable-lazy-dynamic-imports`, Deno would read every command's code before it ran any.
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

case \${1-} in status | context | hook) script=frequent-commands.js ;; *) script=main.js ;; esac

export DENO_NO_UPDATE_CHECK=1
exec "$deno" run --allow-all --no-config --no-lock --quiet --unstable-lazy-dynamic-imports "$dist/lib/gil/$script" "$@"
`;
}

export async function build(): Promise<void> {
  for (const folder of ["bin", "lib", "manual"]) rmSync(`dist/${folder}`, { recursive: true, force: true });
  await bundle(SCRIPTS);
  cpSync("manual", "dist/manual", { recursive: true });
  Deno.writeTextFileSync("dist/built-with", `${Deno.execPath()}\n`);
  Deno.mkdirSync("dist/bin");
  Deno.writeTextFileSync("dist/bin/gil", launcher(), { mode: 0o755 });
}

if (import.meta.main) await build();
