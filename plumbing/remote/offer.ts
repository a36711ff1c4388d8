import type { Msg } from "@nats-io/transport-node";
import * as v from "valibot";
import { messageOf } from "../base/failure.ts";
import { ifPossible } from "../base/files.ts";
import { parseJson } from "../base/json-input.ts";
import { Refusal } from "../base/refusal.ts";
import { concat, decode, encode } from "../base/text.ts";
import type { ObjectId, TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { storedTrees } from "../store/tree.ts";
import type { Link } from "./link.ts";
import { Digest } from "./messages.ts";
import { packBlocks } from "./pack.ts";
import type { Payloads } from "./payload.ts";

export const MOST_WANTED = 2048;
/** The first byte of an answer that is an explanation, and not a parcel. */
export const UNAVAILABLE = 0xff;

/** Asks for the next block. With `ids` it begins a new list. A repeated `serial` gets the same answer again. */
export interface Want {
  readonly serial: number;
  readonly ids?: readonly ObjectId[];
}

const WantSchema: v.GenericSchema<unknown, Want> = v.object({
  serial: v.number(),
  ids: v.optional(v.pipe(v.array(Digest<ObjectId>()), v.maxLength(MOST_WANTED))),
});

/** One side of a transfer. */
export interface Channel {
  readonly link: Link;
  readonly parcels: Payloads;
  readonly subject: string;
  readonly store: Store;
}

/** Hands out these trees and what is in them, and nothing else that the store holds. `onDamage` is told if one cannot be read. */
export function offerTrees(
  { link, parcels, subject, store }: Channel,
  roots: readonly TreeId[],
  onDamage?: (error: Refusal) => void,
): Disposable {
  const folders = new Set<ObjectId>(roots);
  const leaves = new Set<ObjectId>();
  let blocks: Iterator<Uint8Array, undefined> | undefined;
  let last: { serial: number; answer: Promise<Uint8Array> } | undefined;

  function admit(id: ObjectId): void {
    if (!folders.has(id) && !leaves.has(id)) throw new Error(`object ${id} is no part of this job`);
    if (!folders.has(id)) return;
    for (const entry of storedTrees(store.objects)(id as TreeId).values()) {
      (entry.kind === "folder" ? folders : leaves).add(entry.id);
    }
  }

  async function answer({ ids }: Want): Promise<Uint8Array> {
    try {
      ids?.forEach(admit);
      if (ids) blocks = packBlocks(store.objects, ids);
      const block = blocks?.next().value;
      if (!block) throw new Error("there is no more to send");
      return await parcels.wrap(block);
    } catch (error) {
      if (error instanceof Refusal) onDamage?.(error);
      return concat([Uint8Array.of(UNAVAILABLE), encode(messageOf(error))]);
    }
  }

  return link.listen(subject, async ({ data, reply }: Msg) => {
    const want = ifPossible(() => parseJson(decode(data), WantSchema));
    if (!want || !reply || (last && want.serial < last.serial)) return;
    if (want.serial !== last?.serial) last = { serial: want.serial, answer: answer(want) };
    link.tell(reply, await last.answer);
  });
}
