/** The chart of a measure's values over time. */
import type { VNode } from "preact";
import type { Measure, Point } from "../../../view/monitor.ts";
import { figure, targetWords } from "../words/wording.ts";
import { Scroller } from "./fold.tsx";
import { Shape } from "./marks.tsx";
import { useWords } from "./words-context.ts";

const HEIGHT = 180;
const [TOP, BOTTOM] = [30, 150];
const MOST_MARKED = 60;
/** Each mark has room for its value and its round, and the plot scrolls if the window has not. */
const LETTER = 8.5;
const LETTERS = { least: 5, ofRound: 8 };

/** Where a value lies between the top and the bottom. It works on halves, since a difference of extremes can overflow. */
function scaleFor(values: readonly number[]): (value: number) => number {
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)) / 2, values.reduce((a, b) => Math.max(a, b)) / 2];
  return (value) => Math.round(BOTTOM - (high === low ? 0.5 : (value / 2 - low) / (high - low)) * (BOTTOM - TOP));
}

function pitchOf(points: readonly Point[]): number {
  const hasLonePoint = Map.groupBy(points, ({ cycle }) => cycle).values().some(({ length }) => length === 1);
  const lengths = points.map(({ value }) => figure(value).length + 1);
  return LETTER * Math.max(hasLonePoint ? LETTERS.ofRound : LETTERS.least, ...lengths);
}

export function Plot({ measure: { command, target, points } }: { measure: Measure }): VNode {
  const words = useWords();
  const yOf = scaleFor([...points.map(({ value }) => value), ...(target ? [target.limit] : [])]);
  const xOf = (index: number): string => (100 * (index + 0.5) / points.length).toFixed(2);
  const last = points.length - 1;
  const taken = new Set(points.map(({ step }) => step)).size;
  const summary = words.plot(taken, figure(points[0].value), figure(points[last].value));
  const isCrowded = points.length > MOST_MARKED;
  const marked = points.map((point, index) => ({ ...point, index }))
    .filter(({ index }) => !isCrowded || index === 0 || index === last);
  const anchorAt = (index: number): string => (!isCrowded ? "middle" : index === 0 ? "start" : "end");
  const path = (isBack: boolean): string =>
    points.slice(1).map(({ value, wentBack }, before) =>
      wentBack === isBack ? `M${xOf(before)} ${yOf(points[before].value)}L${xOf(before + 1)} ${yOf(value)}` : ""
    ).join("");

  return (
    <figure class="fact plot">
      <figcaption>
        <code>{command}</code>
        <span class="quiet">{summary}</span>
        {target && <span class="target-key">{targetWords(target, words)}</span>}
        {points.some(({ wentBack }) => wentBack) && <span class="target-key back">{words.edges.revisit}</span>}
      </figcaption>
      <Scroller kind="chart" label={summary}>
        <svg width={marked.length * pitchOf(marked)} height={HEIGHT} role="img" aria-label={summary}>
          {target && <line class="target" x1="0" x2="100%" y1={yOf(target.limit)} y2={yOf(target.limit)} />}
          <svg viewBox={`0 0 100 ${HEIGHT}`} preserveAspectRatio="none">
            <path class="series" d={path(false)} />
            <path class="series back" d={path(true)} />
          </svg>
          {marked.map(({ step, cycle, value, passed, index }) => (
            <svg key={index} class="point" x={`${xOf(index)}%`} y={yOf(value)} text-anchor={anchorAt(index)}>
              <title>{`${words.round(cycle)} · ${step}: ${figure(value)}`}</title>
              <g transform="scale(0.7)">
                <Shape name={passed ? "proven" : "failed"} />
              </g>
              <text y="-14">{figure(value)}</text>
              {(isCrowded || cycle !== points[index - 1]?.cycle) && (
                <text
                  class="axis"
                  x={isCrowded ? 0 : -20}
                  y={HEIGHT - 4 - yOf(value)}
                  text-anchor={isCrowded ? undefined : "start"}
                >
                  {words.round(cycle)}
                </text>
              )}
            </svg>
          ))}
        </svg>
      </Scroller>
    </figure>
  );
}
