import * as v from "valibot";
import { ifPossible } from "../base/files.ts";
import { standardInput } from "../base/input.ts";
import { readJsonLines } from "../base/json-input.ts";
import { refusal } from "../base/refusal.ts";
import type { Command } from "../cli/command.ts";
import { append } from "../journal/append.ts";
import { lastEvent } from "../journal/read.ts";
import { NOTES } from "../journal/stream.ts";
import { canonicalJson } from "../store/digest.ts";
import { openStore } from "../store/store.ts";

const NOTE = '{"type":"note.review","data":{"text":"Looks right"}}';

const NoteSchema = v.strictObject({
  type: v.pipe(v.string(), v.regex(/^note\.[\w.-]{1,100}$/, 'Expected a name that starts with "note."')),
  data: v.pipe(
    v.optional(v.unknown(), {}),
    v.check(
      (data) => ifPossible(() => canonicalJson(data)) !== undefined,
      "Expected finite numbers and whole characters",
    ),
  ),
}, "Expected only type and data");

export const appendEvent: Command = {
  summary: "Append notes from standard input to the journal, as claims, and print each event",
  usage: "[--expect-head HASH]",
  example: `echo '${NOTE}' | gil append-event`,
  flags: { "expect-head": { value: "HASH", help: "Refuse unless this is the hash of the journal's last event" } },
  run({ args, place, out }) {
    using store = openStore(place);
    const notes = readJsonLines(standardInput("one event a line"), NoteSchema, NOTE);
    const events = store.db.write(() => {
      const head = lastEvent(store)?.hash ?? "";
      if ((args.optional("expect-head") ?? head) === head) return append(store, NOTES, notes);
      const message = `The journal's head is ${head || "empty"}, not the one expected. Nothing was appended.`;
      throw refusal("head-moved", message, "Read what is new with: gil read-events");
    });
    for (const event of events) out.json(event);
  },
};
