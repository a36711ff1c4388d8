import type { Command } from "../cli/command.ts";
import { readEvents as eventsOf } from "../journal/read.ts";
import { openStore } from "../store/store.ts";

export const readEvents: Command = {
  summary: "Print the journal's events as NDJSON",
  usage: "[--stream NAME] [--type TYPE] [--after SEQ]",
  example: "gil read-events --type save.made",
  flags: {
    stream: { value: "NAME", help: "Only events of this stream" },
    type: { value: "TYPE", help: "Only events of this type" },
    after: { value: "SEQ", help: "Only events after this sequence number" },
  },
  run({ args, place, out }) {
    const filter = { stream: args.optional("stream"), type: args.optional("type"), after: args.count("after") };
    using store = openStore(place);
    for (const event of eventsOf(store, filter)) out.json(event);
  },
};
