import { resolve } from "node:path";
import { NUL_FLAG } from "../cli/arguments.ts";
import type { Command } from "../cli/command.ts";
import { openInput, readRecords, requireAtMost, type Source, standardInput } from "../cli/input.ts";
import { refusal } from "../cli/refusal.ts";
import { quotePath } from "../cli/text.ts";
import { realOrGiven } from "../store/files.ts";
import { ObjectWriter, putStream } from "../store/object-writer.ts";
import { openStore, type Store } from "../store/store.ts";
import { LARGEST_FILE } from "../worktree/left-alone.ts";

function bounded(source: Source): Source {
  let size = 0;
  return {
    name: source.name,
    readSync(buffer: Uint8Array): number | null {
      const count = source.readSync(buffer);
      requireAtMost(LARGEST_FILE, size += count ?? 0, source.name);
      return count;
    },
  };
}

/** Closing any handle on the database's files would drop all of this process's locks on them, and let others corrupt it. */
function requireApartFrom(store: Store, path: string): string {
  if (!realOrGiven(path).startsWith(realOrGiven(store.db.path))) return path;
  throw refusal("bad-input", `${quotePath(path)} is part of the store itself.`, "Leave .gil out of the list.");
}

export const writeObject: Command = {
  summary: "Store bytes and print each id, the SHA-256 of the bytes",
  usage: "FILE... | --stdin | --stdin-paths",
  example: "echo hello | gil write-object --stdin",
  operands: [0, Infinity],
  flags: {
    "stdin": { help: "Store standard input" },
    "stdin-paths": { help: "Store each file named on standard input, one a line" },
    ...NUL_FLAG,
  },
  run({ args, place, out }) {
    const ways = [args.operands.length > 0, args.has("stdin"), args.has("stdin-paths")].filter(Boolean);
    if (ways.length !== 1) throw args.misuse("Give files, or --stdin, or --stdin-paths.");
    using store = openStore(place);
    const writer = new ObjectWriter(store.db, { revives: true });
    const ids: string[] = [];

    // An id is printed only once its object is on disk.
    function publish(): void {
      writer.commit();
      for (const id of ids.splice(0)) out.record(id);
      out.flush();
    }

    if (args.has("stdin")) ids.push(putStream(writer, bounded(standardInput("the content"))));
    const paths = args.has("stdin-paths")
      ? readRecords(standardInput("one path a line"), args.has("null"), publish)
      : args.operands;
    for (const path of paths) {
      const absolute = requireApartFrom(store, resolve(place.folder, path));
      using file = openInput(absolute);
      requireAtMost(LARGEST_FILE, Deno.statSync(absolute).size, file.name);
      ids.push(putStream(writer, bounded(file)));
    }
    publish();
  },
};
