import { search, type SearchOptions, type SearchResult } from "../../porcelain/mod.ts";
import type { Project } from "./project.ts";

/** Each hit as `path:line`, best first. */
export async function places(project: Project, words: string, options?: SearchOptions): Promise<string[]> {
  const { hits } = await search(project.root, words, options);
  return hits.map(({ path, line }) => `${path}:${line}`);
}

/** What bringing the index up to date did. */
export async function update(project: Project): Promise<SearchResult["index"]> {
  return (await search(project.root, "anything")).index;
}
