import type { Pinning, Pins } from "../../../plumbing/checks/pins.ts";
import { resolveMount } from "../../../plumbing/sandbox/grants.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { changesBetween } from "../../../plumbing/store/tree-diff.ts";
import { graftPaths } from "../../../plumbing/store/tree-edit.ts";
import { entryAt, storedTrees } from "../../../plumbing/store/tree.ts";
import { gitHead } from "../../../plumbing/worktree/git-repository.ts";
import type { Scan } from "../../../plumbing/worktree/scan.ts";
import { captureTree } from "../../../plumbing/worktree/worktree.ts";
import { reportOf } from "../../view/check-report.ts";
import type { Need, Observations, Question } from "./deliberation.ts";

type Finders = {
  [Kind in keyof Observations]: (
    question: Question<Kind>,
  ) => ReturnType<Observations[Kind]> | Promise<ReturnType<Observations[Kind]>>;
};

/** Finds out what the rules ask. Most moves run no check, so the code for that is loaded only when one does. */
export function observerFor(store: Store, signal?: AbortSignal): (need: Need) => Promise<unknown> {
  const trees = storedTrees(store.objects);
  let captured: Promise<Scan> | undefined;
  const scan = (): Promise<Scan> => captured ??= captureTree(store);

  async function pinning(pins: Pins): Promise<Pinning> {
    const { Pinning } = await import("../../../plumbing/checks/pins.ts");
    return new Pinning(store, pins);
  }

  const finders: Finders = {
    world: async () => ({ tree: (await scan()).tree, gitHead: gitHead(store.root) }),
    changes: ({ from, to }) => changesBetween(trees, from, to),
    async checks({ grants, ...request }) {
      const { prepareEnvironment } = await import("../../../plumbing/sandbox/environment.ts");
      const { runChecks } = await import("../../../plumbing/checks/run-checks.ts");
      const environment = await prepareEnvironment(store, (await scan()).leftAlone, grants);
      return reportOf(await runChecks(store, environment, { ...request, signal }));
    },
    composite: async ({ pins, tree }) => (await pinning(pins)).composite(tree),
    withTests: async ({ pins, entry, present, which }) => (await pinning(pins)).withTestsOf(entry, present, which),
    graft({ onto, from, paths, lenient }) {
      const isInEither = (path: string): boolean => Boolean(entryAt(trees, onto, path) ?? entryAt(trees, from, path));
      return graftPaths(store, onto, from, lenient ? paths.filter(isInEither) : paths);
    },
    async reapply({ onto, before, after }) {
      const { reapply } = await import("../../../plumbing/worktree/reapply.ts");
      return reapply(store, onto, before, after);
    },
    mountable({ mounts }) {
      for (const path of mounts) resolveMount(store.root, path);
      return true;
    },
  };
  return async ({ kind, question }) => await (finders[kind] as (question: unknown) => unknown)(question);
}
