import { decode, encode } from "../cli/text.ts";
import { describeEntry, type Entry } from "./tree.ts";

function nameIn(record: string): string {
  return record.slice(record.indexOf("\t") + 1);
}

/** The index of the first record, from `low` on, whose name does not sort before this one. */
function positionOf(records: readonly string[], name: string, low: number): number {
  for (let high = records.length; low < high;) {
    const middle = (low + high) >> 1;
    if (nameIn(records[middle]) < name) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** What `encodeNode` gives for a node with these names set or removed, without parsing or sorting the others. */
export function patchNode(node: Uint8Array, edits: ReadonlyMap<string, Entry | undefined>): Uint8Array {
  const records = decode(node).split("\0").slice(0, -1);
  const patched: string[] = [];
  let next = 0;
  for (const name of [...edits.keys()].sort()) {
    for (const end = positionOf(records, name, next); next < end;) patched.push(records[next++]);
    if (next < records.length && nameIn(records[next]) === name) next++;
    const entry = edits.get(name);
    if (entry) patched.push(`${describeEntry(entry)}\t${name}`);
  }
  return encode(patched.concat(records.slice(next), "").join("\0"));
}
