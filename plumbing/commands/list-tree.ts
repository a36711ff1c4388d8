import { NUL_FLAG } from "../cli/arguments.ts";
import type { Command } from "../cli/command.ts";
import { resolveTree } from "../store/refs.ts";
import { openStore } from "../store/store.ts";
import { describeEntry } from "../store/tree-node.ts";
import { storedTrees, walkTree } from "../store/tree.ts";

export const listTree: Command = {
  summary: "Print MODE TYPE ID, a tab and the path, for each path in a tree",
  usage: "TREE",
  example: 'gil list-tree "$(gil write-tree)"',
  operands: [1, 1],
  flags: NUL_FLAG,
  run({ args, place, out }) {
    using store = openStore(place);
    const tree = resolveTree(store, args.operands[0]);
    for (const [path, entry] of walkTree(storedTrees(store.objects), tree)) out.record(describeEntry(entry), path);
  },
};
