import type { CycleNode, Upcoming } from "../../../view/monitor.ts";

/** Only the newest Cycles get a caption. The others keep their mark and number, at a size that never shrinks. */
const MOST_CAPTIONED = 6;
const CAPTIONED_WHEN_CROWDED = 5;
export const WIDE_COLUMN = 168;
const NARROW_COLUMN = 47;
const LANE = 30;
const MARGIN = 20;
const CAPTION_HEIGHT = 62;

export interface PlacedNode {
  /** Null for the Cycle that has yet to open. */
  readonly cycle: CycleNode | null;
  readonly x: number;
  readonly y: number;
  readonly isCaptioned: boolean;
  readonly beginsChain: boolean;
}

export interface Layout {
  readonly nodes: readonly PlacedNode[];
  /** SVG paths. */
  readonly parentEdges: string;
  readonly revisitEdges: string;
  readonly captionTop: number;
  readonly width: number;
  readonly height: number;
}

/** A Cycle's last child carries its lane on, and each abandoned one drops below, so the top lane leads to the present. */
function lanesOf(parents: readonly (number | null)[]): number[] {
  const lastChild = new Map(parents.map((parent, index) => [parent, index]));
  const lanes: number[] = [];
  parents.forEach((parent, index) => {
    lanes.push(parent === null ? 0 : lanes[parent - 1] + (lastChild.get(parent) === index ? 0 : 1));
  });
  return lanes;
}

/** Level until just before the end, so that it never crosses the Cycles in between, which lie in lower lanes. */
function edge(from: PlacedNode, to: PlacedNode, bend: number): string {
  if (from.y === to.y) return `M${from.x} ${from.y}H${to.x}`;
  const [start, middle] = [to.x - bend, to.x - bend / 2];
  return `M${from.x} ${from.y}H${start}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
}

/** Time runs from left to right, a column for each Cycle. It depends on nothing but the journal. */
export function layOut(cycles: readonly CycleNode[], upcoming: Upcoming | null): Layout {
  const links = [...cycles, ...(upcoming ? [upcoming] : [])];
  const lanes = lanesOf(links.map(({ parent }) => parent));
  const narrow = links.length <= MOST_CAPTIONED ? 0 : links.length - CAPTIONED_WHEN_CROWDED;
  const leftOf = (index: number): number =>
    Math.min(index, narrow) * NARROW_COLUMN + Math.max(0, index - narrow) * WIDE_COLUMN;

  const nodes = links.map((_, index): PlacedNode => {
    const cycle = cycles.at(index) ?? null;
    const beginsChain = index > 0 && cycle !== null && cycle.chain !== cycles[index - 1].chain;
    return {
      cycle,
      x: leftOf(index) + MARGIN,
      y: MARGIN + lanes[index] * LANE,
      isCaptioned: index >= narrow,
      beginsChain,
    };
  });
  const edgesFrom = (link: "parent" | "revisitFrom"): string =>
    links.map((each, index) => {
      const bend = index > narrow ? WIDE_COLUMN / 2 : NARROW_COLUMN;
      return each[link] === null ? "" : edge(nodes[each[link] - 1], nodes[index], bend);
    }).join("");

  const captionTop = 2 * MARGIN + lanes.reduce((deepest, lane) => Math.max(deepest, lane), 0) * LANE;
  return {
    nodes,
    parentEdges: edgesFrom("parent"),
    revisitEdges: edgesFrom("revisitFrom"),
    captionTop,
    width: leftOf(links.length),
    height: captionTop + CAPTION_HEIGHT,
  };
}
