import { columns, listSome, quotePath } from "../../../plumbing/base/text.ts";
import type { Command } from "../../../plumbing/cli/command.ts";
import { summarizeChanges } from "../../../plumbing/store/tree-diff.ts";
import { lines, oneLine } from "../../view/prose.ts";
import { UNFINISHED_RESTORE } from "../../view/status.ts";
import { listSaves, type SaveListing, type Saves } from "../../workflows/saves/list.ts";

const DEFAULT_LIMIT = 50;

function localTime(iso: string): string {
  const moment = new Date(iso);
  return new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

function describe({ at, reason, message, changes }: SaveListing, isOldest: boolean): string {
  const paths = changes?.length ? `: ${listSome(changes.map(({ path }) => quotePath(path)), 3)}` : "";
  const what = changes ? summarizeChanges(changes) + paths : isOldest ? "the first save" : "see gil fsck";
  return `${localTime(at)}  ${message ? `"${oneLine(message)}"` : reason} (${what})`;
}

function renderSaves({ saves, omitted, unfinishedRestore }: Saves): string {
  return lines(
    saves.length + omitted === 0
      ? "There are no saves yet. Make one with: gil save"
      : columns(saves.map((save) => [save.save, describe(save, omitted === 0 && save === saves.at(-1))])),
    omitted > 0 && `And ${omitted} older: gil saves --all`,
    unfinishedRestore && UNFINISHED_RESTORE,
  );
}

export const saves: Command = {
  summary: "List the saves, newest first: when, why and what changed",
  usage: "[--all]",
  example: "gil saves",
  flags: { all: { help: `List every save, not only the newest ${DEFAULT_LIMIT}` } },
  run({ args, place, out }) {
    out.result(listSaves(place, args.has("all") ? Infinity : DEFAULT_LIMIT), renderSaves);
  },
};
