import { ifPossible } from "../base/files.ts";

/** A file's text by its path in a tree, if it can be read. */
export type TextOf = (path: string) => string | undefined;

const PACKAGE_SCRIPT = /^\s*(?:npm|pnpm|yarn)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+)?(?:-\S+\s+)*([\w:.-]+)/;
const MAKE_TARGET = /^\s*make\s+(?:-\S+\s+)*([\w./-]+)/;

function packageScript(manifest: string, name: string): string | undefined {
  const line: unknown = ifPossible(() => JSON.parse(manifest).scripts[name]);
  return typeof line === "string" ? line : undefined;
}

/** A target with no recipe stands for its prerequisites. */
function recipe(makefile: string, target: string): string | undefined {
  const rule = new RegExp(`^${RegExp.escape(target)} *:(?!=)(.*)((?:\\r?\\n\\t.*)*)`, "m");
  const [, prerequisites, lines] = rule.exec(makefile) ?? [];
  return lines?.replace(/^\t[@+-]*/gm, "") || prerequisites?.replace(/\S+/g, "make $&;");
}

/** The shell line that a command such as `npm test` or `make check` stands for at the top of a tree. */
export function lineBehind(command: string, textOf: TextOf): string | undefined {
  const [script, target] = [PACKAGE_SCRIPT, MAKE_TARGET].map((pattern) => pattern.exec(command)?.[1]);
  if (script) return packageScript(textOf("package.json") ?? "", script);
  return target && recipe(textOf("Makefile") ?? textOf("makefile") ?? "", target);
}
