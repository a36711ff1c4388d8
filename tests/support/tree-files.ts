import type { TreeFiles } from "../../plumbing/store/tree-files.ts";

/** Files held in memory. An object stands for its JSON, and undefined for no file. */
export function filesFrom(contents: Record<string, string | object | undefined>): TreeFiles {
  const texts = new Map<string, string>();
  for (const [path, content] of Object.entries(contents)) {
    if (content !== undefined) {
      texts.set(path, typeof content === "string" ? content : JSON.stringify(content, null, 2));
    }
  }
  return {
    text: (path) => texts.get(path),
    has: (path) => path === "" || texts.has(path) || texts.keys().some((each) => each.startsWith(`${path}/`)),
    paths: () => texts.keys(),
  };
}
