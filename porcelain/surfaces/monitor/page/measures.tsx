import type { VNode } from "preact";
import type { Measure } from "../../../view/monitor.ts";
import { figure, targetWords } from "../telling.ts";
import { useWords } from "./language.ts";
import { Shape } from "./marks.tsx";

const HEIGHT = 180;
const [TOP, BOTTOM] = [30, 150];
/** In hundredths of the width, which follows the window while the type keeps its size. */
const [LEFT, RIGHT] = [4, 96];
const MOST_MARKED = 20;
const MOST_LABELLED = 4;

/** Where a value lies between the top and the bottom. It works on halves, since a difference of extremes can overflow. */
function scaleFor(values: readonly number[]): (value: number) => number {
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)) / 2, values.reduce((a, b) => Math.max(a, b)) / 2];
  return (value) => Math.round(BOTTOM - (high === low ? 0.5 : (value / 2 - low) / (high - low)) * (BOTTOM - TOP));
}

export function Plot({ measure: { command, target, points } }: { measure: Measure }): VNode {
  const words = useWords();
  const yOf = scaleFor([...points.map(({ value }) => value), ...(target ? [target.limit] : [])]);
  const xOf = (index: number): string => (LEFT + (RIGHT - LEFT) * index / Math.max(1, points.length - 1)).toFixed(2);
  const last = points.length - 1;
  const summary = words.plot(points.length, figure(points[0].value), figure(points[last].value));
  const marked = points.map((point, index) => ({ ...point, index }))
    .filter(({ index }) => points.length <= MOST_MARKED || index === 0 || index === last);

  return (
    <figure class="fact plot">
      <figcaption>
        <code>{command}</code>
        <span class="quiet">{summary}</span>
        {target && <span class="target-key">{targetWords(target, words)}</span>}
      </figcaption>
      <svg width="100%" height={HEIGHT} role="img" aria-label={summary}>
        {target && <line class="target" x1="0" x2="100%" y1={yOf(target.limit)} y2={yOf(target.limit)} />}
        <svg viewBox={`0 0 100 ${HEIGHT}`} preserveAspectRatio="none">
          <polyline class="series" points={points.map(({ value }, index) => `${xOf(index)},${yOf(value)}`).join(" ")} />
        </svg>
        {marked.map(({ step, value, passed, index }) => (
          <svg key={index} class="point" x={`${xOf(index)}%`} y={yOf(value)}>
            <title>{`${step}: ${figure(value)}`}</title>
            <g transform="scale(0.7)">
              <Shape name={passed ? "proven" : "failed"} />
            </g>
            {index === 0 && <text x="-8" y="-14">{figure(value)}</text>}
            {index > 0 && index < last && points.length <= MOST_LABELLED && (
              <text y="-14" text-anchor="middle">{figure(value)}</text>
            )}
            {index === last && last > 0 && <text x="8" y="-14" text-anchor="end">{figure(value)}</text>}
          </svg>
        ))}
        <text class="axis" x="0" y={HEIGHT - 4}>{words.plotEnds.first}</text>
        <text class="axis" x="100%" y={HEIGHT - 4} text-anchor="end">{words.plotEnds.last}</text>
      </svg>
    </figure>
  );
}
