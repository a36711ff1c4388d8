import { NUL_FLAG } from "../cli/arguments.ts";
import type { Command } from "../cli/command.ts";
import { resolveTree } from "../store/refs.ts";
import { openStore } from "../store/store.ts";
import { CHANGE_LETTERS, changesBetween } from "../store/tree-diff.ts";
import { storedTrees } from "../store/tree.ts";

export const diffTree: Command = {
  summary: "Print A, M, D or T, a tab and the path, for each path that differs",
  usage: "FROM TO",
  example: 'gil diff-tree save:1 "$(gil write-tree)"',
  operands: [2, 2],
  flags: NUL_FLAG,
  run({ args, place, out }) {
    using store = openStore(place);
    const [from, to] = args.operands.map((name) => resolveTree(store, name));
    for (const { change, path } of changesBetween(storedTrees(store.objects), from, to)) {
      out.record(CHANGE_LETTERS[change], path);
    }
  },
};
