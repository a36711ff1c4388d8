import { dirname, join, resolve } from "node:path";
import type { Command } from "../cli/command.ts";
import { refusal } from "../cli/refusal.ts";
import { quotePath } from "../cli/text.ts";
import { isFolder, lstat, removeAll, upwards } from "../store/files.ts";
import { resolveTree } from "../store/refs.ts";
import { openStore } from "../store/store.ts";
import { storedTrees } from "../store/tree.ts";
import { checkoutTree as writeOut } from "../worktree/checkout.ts";

export const checkoutTree: Command = {
  summary: "Write a tree into a new or empty folder",
  usage: "TREE DIR",
  example: 'gil checkout-tree save:1 "$(mktemp -d)"',
  operands: [2, 2],
  run({ args, place }) {
    using store = openStore(place);
    const tree = resolveTree(store, args.operands[0]);
    const folder = resolve(place.folder, args.operands[1]);
    const missing = upwards(folder).filter((path) => !lstat(path)).toArray();
    const nearest = missing.length > 0 ? dirname(missing.at(-1)!) : folder;
    if (!isFolder(nearest) || (nearest === folder && [...Deno.readDirSync(folder)].length > 0)) {
      throw refusal("bad-input", `${quotePath(nearest)} is not an empty folder.`, "Name a new or empty folder.");
    }

    const names = [...storedTrees(store.objects)(tree).keys()];
    Deno.mkdirSync(folder, { recursive: true });
    try {
      writeOut(store.objects, tree, Deno.realPathSync(folder));
    } catch (error) {
      // Part of a tree must not be left to pass for the whole.
      for (const name of names) removeAll(join(folder, name));
      for (const made of missing) Deno.removeSync(made);
      throw error;
    }
  },
};
