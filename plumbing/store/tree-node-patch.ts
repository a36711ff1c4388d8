import { concat, encode } from "../base/text.ts";
import { decodeNode, nameAt, recordEnd, recordOf, recordStart, spanOf, type TreeNode } from "./tree-node.ts";
import type { Entry } from "./tree.ts";

const RUN_BYTES = 2048;

/** What `encodeNode` gives for a node with these names set or removed, without parsing or sorting the others. */
export function patchNode(node: Uint8Array, edits: ReadonlyMap<string, Entry | undefined>): Uint8Array {
  const pieces: Uint8Array[] = [];
  let added = "";
  let next = 0;
  for (const name of [...edits.keys()].sort()) {
    const { start, end } = spanOf(node, name, next);
    if (start > next) {
      pieces.push(encode(added), node.subarray(next, start));
      added = "";
    }
    const entry = edits.get(name);
    if (entry) added += recordOf(name, entry);
    next = end;
  }
  return concat([...pieces, encode(added), node.subarray(next)]);
}

function hasSameRun(a: Uint8Array, b: Uint8Array, at: number): boolean {
  // deno-lint-ignore no-node-globals
  return Buffer.compare(a.subarray(at, at + RUN_BYTES), b.subarray(at, at + RUN_BYTES)) === 0;
}

/** How many bytes the two begin with alike. */
function sharedLength(a: Uint8Array, b: Uint8Array): number {
  const most = Math.min(a.length, b.length);
  let at = 0;
  while (at + RUN_BYTES <= most && hasSameRun(a, b, at)) at += RUN_BYTES;
  while (at < most && a[at] === b[at]) at++;
  return at;
}

/** Each node without the entries that the other has too, which are never decoded. */
export function unsharedEntries(a: Uint8Array, b: Uint8Array): [TreeNode, TreeNode] {
  const onlyInA: Uint8Array[] = [];
  const onlyInB: Uint8Array[] = [];

  function takeFirst(node: Uint8Array, taken: Uint8Array[]): Uint8Array {
    const end = recordEnd(node, 0);
    taken.push(node.subarray(0, end));
    return node.subarray(end);
  }

  while (true) {
    const shared = recordStart(a, sharedLength(a, b));
    [a, b] = [a.subarray(shared), b.subarray(shared)];
    if (a.length === 0 || b.length === 0) break;
    const [nameInA, nameInB] = [nameAt(a, 0), nameAt(b, 0)];
    if (nameInA <= nameInB) a = takeFirst(a, onlyInA);
    if (nameInB <= nameInA) b = takeFirst(b, onlyInB);
  }
  return [decodeNode(concat([...onlyInA, a])), decodeNode(concat([...onlyInB, b]))];
}
