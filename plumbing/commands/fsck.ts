import type { Command } from "../cli/command.ts";
import { refusal } from "../cli/refusal.ts";
import { counted } from "../cli/text.ts";
import { auditStore } from "../journal/audit.ts";
import { openStore } from "../store/store.ts";

export const fsck: Command = {
  summary: "Rehash every object, walk the journal's chain, and replay every projection",
  example: "gil fsck",
  async run({ place, out, streams }) {
    using store = openStore(place);
    const { objects, events, problems } = auditStore(store, await streams());
    for (const { kind, name, detail } of problems) out.text(`${kind} ${name}\t${detail}`);
    if (problems.length === 0) return out.text(`ok\t${counted(objects, "object")}, ${counted(events, "event")}`);
    throw refusal(
      "integrity",
      `The store is damaged: ${counted(problems.length, "problem")}.`,
      "Copy .gil somewhere safe, then get out what is intact with: gil checkout-tree save:N FOLDER",
    );
  },
};
