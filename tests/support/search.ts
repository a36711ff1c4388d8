import { search } from "../../porcelain/mod.ts";

/** Each hit as `path:line`, best first. */
export async function places(project, words, options) {
  const { hits } = await search(project.root, words, options);
  return hits.map(({ path, line }) => `${path}:${line}`);
}

/** What bringing the index up to date did. */
export async function update(project) {
  return (await search(project.root, "anything")).index;
}
