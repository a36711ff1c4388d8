import { encode } from "../base/text.ts";
import type { TreeId } from "../store/id.ts";
import { putBytes, writeObjects } from "../store/object-writer.ts";
import type { Store } from "../store/store.ts";
import { diffTrees } from "../store/tree-diff.ts";
import { type Edit, editTree } from "../store/tree-edit.ts";
import {
  entryAt,
  isSameContent,
  type Leaf,
  leafOf,
  nameOf,
  parentPath,
  storedTrees,
  type TreeSource,
  walkTree,
} from "../store/tree.ts";
import { matcher, RUNNER_PATTERNS, silencesOtherTests, TEST_PATTERNS } from "./conventions.ts";
import { type PartlyPinned, pinnedPartOf } from "./pinned-parts.ts";

export interface Pins {
  /** Holds the agreed content of every protected path. Its other paths mean nothing. */
  readonly tree: TreeId;
  /** Patterns in `.gitignore` syntax, added to the conventions and taken from them. */
  readonly protect: readonly string[];
  readonly unprotect: readonly string[];
}

/** A tree with its pinned files put back and added runner configuration removed. */
export interface Composite {
  readonly tree: TreeId;
  /** The pinned files that were changed or deleted. */
  readonly changed: readonly string[];
  /** The runner configuration that was added. */
  readonly added: readonly string[];
}

/** Tells whether a file is one that is pinned whole, or whose runner settings are. */
export function isProtected({ protect }: Pick<Pins, "protect">): (path: string) => boolean {
  const tests = [TEST_PATTERNS, RUNNER_PATTERNS, protect].map(matcher);
  return (path) =>
    path !== "" && (tests.some((matches) => matches(path)) || pinnedPartOf(nameOf(path))?.role === "runner");
}

/** Applies one set of pins to trees. */
export class Pinning {
  readonly #trees: TreeSource;
  readonly #isTest: (path: string) => boolean;
  readonly #isRunner = matcher(RUNNER_PATTERNS);
  readonly #isFree: (path: string) => boolean;
  #hasTests?: Promise<boolean>;

  constructor(private readonly store: Store, private readonly pins: Pins) {
    this.#trees = storedTrees(store.objects);
    // Kept apart, so that a negated pattern in `protect` cannot take anything from the conventions.
    const [isConventional, isListed] = [matcher(TEST_PATTERNS), matcher(pins.protect)];
    this.#isTest = (path) => isConventional(path) || isListed(path);
    this.#isFree = matcher(pins.unprotect);
  }

  /** Equal to `tree` itself when nothing pinned differs. */
  async composite(tree: TreeId): Promise<Composite> {
    const edits = new Map<string, Edit>();
    const [changed, added]: string[][] = [[], []];
    for (const { path, before, after } of this.#differingLeaves(this.pins.tree, tree)) {
      const wanted = await (before ? this.#putBack(path, before, after) : this.#withoutRunner(path, after!));
      if (wanted === after) continue;
      edits.set(path, wanted);
      (before ? changed : added).push(path);
    }
    return { tree: editTree(this.store, tree, edits), changed, added };
  }

  *#differingLeaves(
    from: TreeId,
    to: TreeId,
  ): Generator<{ path: string; before?: Leaf; after?: Leaf }> {
    for (const difference of diffTrees(this.#trees, from, to)) {
      const [before, after] = [leafOf(difference.before), leafOf(difference.after)];
      if (!isSameContent(before, after) && !this.#isFree(difference.path)) {
        yield { path: difference.path, before, after };
      }
    }
  }

  async #putBack(path: string, pinned: Leaf, present: Leaf | undefined): Promise<Leaf | undefined> {
    if (this.#isTest(path) || this.#isRunner(path)) return pinned;
    const part = pinnedPartOf(nameOf(path));
    if (!part) return present;
    if (present?.kind !== "file") return await this.#graft(part, pinned, undefined) === pinned ? present : pinned;
    if (await part.onlyAdds?.(this.#text(present), this.#text(pinned))) return present;
    return await this.#graft(part, present, pinned) ?? pinned;
  }

  async #withoutRunner(path: string, added: Leaf): Promise<Leaf | undefined> {
    const part = pinnedPartOf(nameOf(path));
    const hasNeighbours = entryAt(this.#trees, this.pins.tree, parentPath(path)) !== undefined || !path.endsWith(".go");
    const takesOver = this.#isRunner(path) ||
      (this.#isTest(path) && hasNeighbours && silencesOtherTests(nameOf(path), () => this.#text(added)));
    if ((!takesOver && part?.role !== "runner") || !await (this.#hasTests ??= this.#hasPinnedTests())) return added;
    return takesOver ? undefined : await this.#graft(part!, added, undefined);
  }

  /** `leaf` itself if its part already equals the donor's, and undefined if either cannot be parsed. */
  async #graft(part: PartlyPinned, leaf: Leaf, donor: Leaf | undefined): Promise<Leaf | undefined> {
    const [own, given] = [this.#text(leaf), donor && this.#text(donor)];
    let text: string | undefined;
    try {
      text = await part.graft(own, given);
    } catch {
      return undefined;
    }
    if (text === undefined) return leaf;
    const bytes = encode(text);
    return { ...leaf, id: writeObjects(this.store.db, (writer) => putBytes(writer, bytes)) };
  }

  #text(leaf: Leaf): string {
    return new TextDecoder().decode(this.store.objects.read(leaf.id));
  }

  async #hasPinnedTests(): Promise<boolean> {
    for (const [path, entry] of walkTree(this.#trees, this.pins.tree)) {
      if (entry.kind === "folder" || this.#isFree(path)) continue;
      if (this.#isTest(path) || await pinnedPartOf(nameOf(path))?.holdsTests?.(this.#text(entry))) return true;
    }
    return false;
  }
}
