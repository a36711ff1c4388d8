import type { ComponentChildren, VNode } from "preact";
import { useWords } from "./words-context.ts";

interface FoldProps {
  /** The name by which the live page asks for its content. */
  readonly name: string;
  readonly summary: ComponentChildren;
  /** Nothing, while the content has not been read. */
  readonly children: ComponentChildren;
}

export function Fold({ name, summary, children }: FoldProps): VNode {
  const { loading } = useWords();
  return (
    <details id={name} class="fold" data-fold>
      <summary>{summary}</summary>
      <div class="folded">{children || <p class="quiet">{loading}</p>}</div>
    </details>
  );
}

/** Content that may be larger than its box, and so has to be within reach of the keyboard. */
export function Scroller(
  { kind, label, children }: { kind: string; label: string; children: ComponentChildren },
): VNode {
  return <div class={`scroller ${kind}`} role="group" aria-label={label} tabindex={0}>{children}</div>;
}
