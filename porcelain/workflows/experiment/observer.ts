import { type CheckReport, reportOf } from "../../../plumbing/checks/check-report.ts";
import type { Pinning, Pins } from "../../../plumbing/checks/pins.ts";
import { gitHead } from "../../../plumbing/git/repository.ts";
import { captureTree } from "../../../plumbing/restore/worktree-lock.ts";
import { resolveMount } from "../../../plumbing/sandbox/policy/grants.ts";
import { differencesSince } from "../../../plumbing/scan/changes-since.ts";
import type { Scan } from "../../../plumbing/scan/scan.ts";
import type { Store } from "../../../plumbing/store/store.ts";
import { changesBetween, changesOf } from "../../../plumbing/store/tree-diff.ts";
import { graftPaths } from "../../../plumbing/store/tree-edit.ts";
import { entryAt, storedTrees, type TreeSource } from "../../../plumbing/store/tree.ts";
import type { ChecksWanted, Need, Observations, Query } from "./rules/move-draft.ts";

type Observers = {
  [Kind in keyof Observations]: (
    query: Query<Kind>,
  ) => ReturnType<Observations[Kind]> | Promise<ReturnType<Observations[Kind]>>;
};

/** Finds out what the rules ask. Most moves run no check, so the code for that is loaded only when one does. */
export class Observer {
  readonly #trees: TreeSource;
  #hasRunChecks = false;

  constructor(private readonly store: Store, private readonly signal?: AbortSignal, private scan?: Scan) {
    this.#trees = storedTrees(store.objects);
  }

  /** The files may have been edited while a check ran. */
  get freshScan(): Scan | undefined {
    return this.#hasRunChecks ? undefined : this.scan;
  }

  async observe({ kind, query }: Need): Promise<unknown> {
    return await (this.#observers[kind] as (query: unknown) => unknown)(query);
  }

  readonly #observers: Observers = {
    worktree: async () => ({ tree: (await this.#scanned()).tree, gitHead: gitHead(this.store.root) }),
    changesSince: async ({ baseline }) => changesOf(differencesSince(this.store, baseline, await this.#scanned())),
    changes: ({ from, to }) => changesBetween(this.#trees, from, to),
    checks: (wanted) => this.#runChecks(wanted),
    composite: async ({ pins, tree }) => (await this.#pinning(pins)).composite(tree),
    judges: async ({ check, tree }) => {
      const { judgesOf, textsIn } = await import("../../../plumbing/checks/judges.ts");
      return judgesOf(check, textsIn(this.store.objects, tree));
    },
    withTests: async ({ pins, entry, present, which }) => {
      return (await this.#pinning(pins)).withTestsOf(entry, present, which);
    },
    graft: ({ onto, from, paths, lenient }) => {
      const isInEither = (path: string): boolean => [onto, from].some((tree) => entryAt(this.#trees, tree, path));
      return graftPaths(this.store, onto, from, lenient ? paths.filter(isInEither) : paths);
    },
    reapply: async ({ onto, before, after }) => {
      const { reapply } = await import("../../../plumbing/patch/apply.ts");
      return reapply(this.store, onto, before, after);
    },
    mountable: ({ mounts }) => {
      for (const path of mounts) resolveMount(this.store.root, path);
      return true;
    },
  };

  async #scanned(): Promise<Scan> {
    return this.scan ??= await captureTree(this.store);
  }

  async #pinning(pins: Pins): Promise<Pinning> {
    const { Pinning } = await import("../../../plumbing/checks/pins.ts");
    return new Pinning(this.store, pins);
  }

  async #runChecks({ grants, ...request }: ChecksWanted): Promise<CheckReport> {
    const { prepareEnvironment } = await import("../../../plumbing/sandbox/policy/environment.ts");
    const { runChecks } = await import("../../../plumbing/checks/run-checks.ts");
    const environment = await prepareEnvironment(this.store, (await this.#scanned()).leftAlone, grants);
    this.#hasRunChecks = true;
    return reportOf(await runChecks(this.store, environment, { ...request, signal: this.signal }));
  }
}
