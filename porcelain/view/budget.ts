import { lines, paragraphs } from "./prose.ts";

/** Part of a text that must fit a budget. Its items are made only as they are needed, the most wanted first. */
export interface Section {
  readonly title: string;
  /** Lower ranks get room first. */
  readonly rank: number;
  readonly count: number;
  readonly items: Iterable<string>;
  /** The command that shows what was cut. */
  readonly more: string;
  /** Whether the items come newest first, and should be printed oldest first. */
  readonly isNewestFirst?: boolean;
}

export interface FittedSection {
  readonly title: string;
  readonly items: readonly string[];
  readonly omitted: number;
  readonly more: string;
}

/** The longest that one item may be, as a share of the budget, so that no single Report can crowd out the rest. */
const LARGEST_SHARE = 1 / 3;

function cutNote(omitted: number, more: string): string {
  return `(${omitted} left out: ${more})`;
}

function renderSection({ title, items, omitted, more }: FittedSection): string {
  if (items.length === 0) return `${title} ${cutNote(omitted, more)}`;
  return lines(title, items, omitted > 0 && cutNote(omitted, more));
}

export function renderSections(sections: readonly FittedSection[]): string {
  return paragraphs(...sections.map(renderSection));
}

/** Gives each section one item in order of rank, then fills them in that order, and counts what did not fit. */
export function fitSections(sections: readonly Section[], budget: number): FittedSection[] {
  const slots = sections.filter(({ count }) => count > 0).map((section) => {
    return { section, source: section.items[Symbol.iterator](), items: [] as string[], isFull: false };
  });
  const overhead = ({ title, count, more }: Section): number => title.length + cutNote(count, more).length + 3;
  let room = slots.reduce((rest, { section }) => rest - overhead(section), budget);

  function take(slot: (typeof slots)[number]): boolean {
    const next = slot.isFull ? undefined : slot.source.next();
    if (!next || next.done) return false;
    const longest = Math.floor(budget * LARGEST_SHARE);
    const note = `... (cut: ${slot.section.more})`;
    const item = next.value.length > longest
      ? next.value.slice(0, longest - note.length).toWellFormed() + note
      : next.value;
    slot.isFull = item.length + 1 > room;
    if (slot.isFull) return false;
    room -= item.length + 1;
    slot.items.push(item);
    return true;
  }

  const ranked = slots.toSorted((a, b) => a.section.rank - b.section.rank);
  ranked.forEach(take);
  for (const slot of ranked) while (take(slot));

  return slots.map(({ section: { title, count, more, isNewestFirst }, items }) => {
    return { title, items: isNewestFirst ? items.toReversed() : items, omitted: count - items.length, more };
  });
}
