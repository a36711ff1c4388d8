import type { VNode } from "preact";
import { oneLine } from "../../../view/prose.ts";
import type { Line } from "../words/wording.ts";

const LONGEST_EXCERPT = 300;
const LONGEST_REMARK = 190;

/** The top of the page has to stay short. The whole text is in its Cycle's fold. */
export function excerpt(text: string, most: number = LONGEST_EXCERPT): string {
  return oneLine(text, most);
}

/** Someone's words, each with a label. They look the same everywhere, and never like a fact. */
export function Claims({ lines, isWhole = false }: { lines: readonly Line[]; isWhole?: boolean }): VNode | null {
  if (lines.length === 0) return null;
  return (
    <dl class="said">
      {lines.map(({ label, text, remark }, index) => (
        <div key={index}>
          <dt>{label}</dt>
          <dd class="claim">
            {isWhole ? text : excerpt(text, LONGEST_REMARK)}
            {remark && <small class="quiet">{remark}</small>}
          </dd>
        </div>
      ))}
    </dl>
  );
}
