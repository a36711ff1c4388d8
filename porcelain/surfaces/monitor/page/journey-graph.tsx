import type { VNode } from "preact";
import { cycleFold, type MonitorView } from "../../../view/monitor.ts";
import { subjectOf, tally } from "../words/wording.ts";
import { excerpt } from "./claims.tsx";
import { Scroller } from "./fold.tsx";
import { type Layout, layOut, type PlacedNode, WIDE_COLUMN } from "./journey-layout.ts";
import { Mark, Shape } from "./marks.tsx";
import { useWords } from "./words-context.ts";

const LONGEST_CAPTION = 120;
/** A longer number leaves no room for the word before it. */
const LAST_SPELT_OUT = 9;
const CAPTION_OFFSET = 12;
const CAPTION_GAP = 14;

function Node({ node, layout, isPresent }: { node: PlacedNode; layout: Layout; isPresent: boolean }): VNode {
  const words = useWords();
  const { cycle, x, y } = node;
  const { captionTop, height } = layout;
  const name = cycle && (cycle.number > LAST_SPELT_OUT ? cycle.number : words.round(cycle.number));
  const standing = cycle ? `${name} · ${words.standings[cycle.standing]}` : words.next;
  const subject = cycle ? excerpt(subjectOf(cycle, words), LONGEST_CAPTION) : words.newAttempt;
  const undone = cycle?.undoneFailures ? words.undoneFailures(cycle.undoneFailures) : "";
  return (
    <g class={isPresent ? "node present" : "node"} data-opens={cycle ? cycleFold(cycle.number) : undefined}>
      <title>{`${standing}: ${subject}${undone && ` (${undone})`}`}</title>
      {node.beginsChain && <path class="boundary" d={`M${x - 20} 0V${height}`} />}
      <g transform={`translate(${x} ${y})`}>
        {isPresent && <circle class="halo" r="17" />}
        <Shape name={cycle?.standing ?? "upcoming"} />
        {undone && (
          <g class="undone" transform="translate(15 -11) scale(0.7)">
            <Shape name="failed" />
          </g>
        )}
      </g>
      {node.isCaptioned
        ? (
          <foreignObject
            x={x - CAPTION_OFFSET}
            y={captionTop}
            width={WIDE_COLUMN - CAPTION_GAP}
            height={height - captionTop}
          >
            <p class="standing">{standing}</p>
            {undone && <p class="undone failed">{undone}</p>}
            <p class="subject">{subject}</p>
          </foreignObject>
        )
        : <text x={x} y={captionTop + 14}>{cycle!.number}</text>}
    </g>
  );
}

function Graph({ view: { cycles, upcoming, next } }: { view: MonitorView }): VNode {
  const words = useWords();
  const layout = layOut(cycles, upcoming);
  const present = next.action === "retry" ? layout.nodes.length - 1 : cycles.length - 1;
  const label = `${words.journey}: ${words.rounds(cycles.length)}`;
  return (
    <div class="panorama">
      <Scroller kind="graph" label={words.journey}>
        <svg width={layout.width} height={layout.height} role="img" aria-label={label}>
          <path class="edge" d={layout.parentEdges} />
          <path class="edge revisit" d={layout.revisitEdges} />
          {layout.nodes.map((node, index) => (
            <Node key={index} node={node} layout={layout} isPresent={index === present} />
          ))}
        </svg>
      </Scroller>
      <p class={`hint quiet columns-${Math.ceil(layout.width / WIDE_COLUMN)}`}>{`← ${words.scrollHint}`}</p>
    </div>
  );
}

function EdgeKey({ kind, label }: { kind: string; label: string }): VNode {
  return (
    <li>
      <svg class="edge-key" viewBox="0 0 24 8" aria-hidden="true">
        <path class={`edge ${kind}`} d="M1 4H23" />
      </svg>
      {label}
    </li>
  );
}

export function Journey({ view }: { view: MonitorView }): VNode {
  const words = useWords();
  const { cycles, upcoming } = view;
  const hasRevisits = upcoming !== null || cycles.some(({ revisitFrom }) => revisitFrom);
  return (
    <section id="journey" class="card" aria-labelledby="journey-title">
      <div class="heading">
        <h2 id="journey-title">{words.journey}</h2>
        <ul class="legend">
          {tally(cycles).map(({ standing, count }) => (
            <li key={standing}>
              <Mark name={standing} />
              {words.standings[standing]} <b>{count}</b>
            </li>
          ))}
          {hasRevisits && <EdgeKey kind="parent" label={words.edges.parent} />}
          {hasRevisits && <EdgeKey kind="revisit" label={words.edges.revisit} />}
        </ul>
      </div>
      {cycles.length > 0 ? <Graph view={view} /> : <p class="quiet">{words.noJourney}</p>}
    </section>
  );
}
