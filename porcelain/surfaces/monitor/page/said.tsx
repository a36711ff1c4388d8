import type { VNode } from "preact";
import type { Line } from "../telling.ts";

/** The top of the page has to stay short. The whole text is in its Cycle's fold. */
export function excerpt(text: string, most: number = 320): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed().trimEnd()}…` : text;
}

/** Someone's words, each with a label. They look the same everywhere, and never like a fact. */
export function Said({ lines, isWhole = false }: { lines: readonly Line[]; isWhole?: boolean }): VNode | null {
  if (lines.length === 0) return null;
  return (
    <dl class="said">
      {lines.map(({ label, text, remark }, index) => (
        <div key={index}>
          <dt>{label}</dt>
          <dd class="claim">{isWhole ? text : excerpt(text)}{remark && <small class="quiet">{remark}</small>}</dd>
        </div>
      ))}
    </dl>
  );
}
