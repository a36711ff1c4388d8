import type { Command } from "../cli/command.ts";
import { captureTree } from "../restore/worktree-lock.ts";
import { openStore } from "../store/store.ts";

export const writeTree: Command = {
  summary: "Store the working tree and print its id",
  example: "gil write-tree",
  async run({ place, out }) {
    using store = openStore(place);
    const { tree } = await captureTree(store);
    out.record(tree);
  },
};
