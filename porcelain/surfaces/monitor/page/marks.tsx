/** The icons for verdicts and warnings. */
import type { ComponentChildren, VNode } from "preact";
import type { Standing } from "../../../view/monitor.ts";

export type MarkName = Standing | "upcoming" | "unmet" | "warning";

const TICK = "M-4.5 0.3l3 3.2l6-6.8";
const DIAMOND = "M0-11L11 0L0 11L-11 0Z";
const CROSS = "M-3.2-3.2l6.4 6.4M3.2-3.2l-6.4 6.4";

/** Each verdict has a shape of its own, so that none rests on colour. They are drawn around the origin. */
const SHAPES: Record<MarkName, VNode[]> = {
  proven: [<circle key="body" r="10" class="solid" />, <path key="sign" d={TICK} class="cut" />],
  guarded: [<circle key="body" r="9" class="hollow" />, <path key="sign" d={TICK} class="line" />],
  claimed: [
    <path key="body" d="M0-10L10.5 8H-10.5Z" class="hollow" />,
    <path key="sign" d="M0-3v4M0 4.5v0" class="line" />,
  ],
  failed: [<path key="body" d={DIAMOND} class="solid" />, <path key="sign" d={CROSS} class="cut" />],
  unmet: [<path key="body" d={DIAMOND} class="hollow" />, <path key="sign" d={CROSS} class="line" />],
  agreed: [
    <path
      key="body"
      d="M-6-9H6a3 3 0 0 1 3 3V3a3 3 0 0 1-3 3H0L-5 10V6H-6a3 3 0 0 1-3-3V-6a3 3 0 0 1 3-3Z"
      class="solid"
    />,
    <path key="sign" d="M-4-3.5h8M-4 0.7h5" class="cut" />,
  ],
  open: [<circle key="body" r="9" class="hollow" />, <circle key="sign" r="4" class="solid" />],
  upcoming: [<circle key="body" r="9" class="hollow dotted" />],
  warning: [<circle key="body" r="10" class="solid" />, <path key="sign" d="M0-5v6M0 5v0" class="cut" />],
};

/** For use inside an SVG. */
export function Shape({ name }: { name: MarkName }): VNode {
  return <g class={`shape ${name}`}>{SHAPES[name]}</g>;
}

export function Mark({ name }: { name: MarkName }): VNode {
  return (
    <svg class="mark" viewBox="-12 -12 24 24" aria-hidden="true">
      <Shape name={name} />
    </svg>
  );
}

export function Caution({ children }: { children: ComponentChildren }): VNode {
  return (
    <div class="caution">
      <Mark name="warning" />
      <div>{children}</div>
    </div>
  );
}
