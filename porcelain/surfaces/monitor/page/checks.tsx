import type { VNode } from "preact";
import type { CheckState } from "../../../view/check-state.ts";
import { errorLineOf } from "../words/error-line.ts";
import { blocksNothing, failingFirst, measurement } from "../words/wording.ts";
import { excerpt } from "./claims.tsx";
import { Scroller } from "./fold.tsx";
import { Mark, type MarkName } from "./marks.tsx";
import { useWords } from "./words-context.ts";

const MOST_UNFOLDED = 4;
const LONGEST_PART = 140;

const MARKS: Record<CheckState["state"], MarkName> = {
  passed: "guarded",
  fixed: "proven",
  failed: "failed",
  tampered: "failed",
  doubted: "claimed",
  broken: "failed",
  stillFailing: "unmet",
  unmet: "unmet",
  unrun: "upcoming",
};

interface ChecksProps {
  readonly checks: readonly CheckState[];
  readonly remark?: string;
  /** An old failure must not read as the present state. */
  readonly isPast?: boolean;
  /** Nothing is shortened or folded away. */
  readonly isWhole?: boolean;
}

export function Output({ text }: { text: string }): VNode {
  return (
    <Scroller kind="output" label={useWords().printed}>
      <pre>{text}</pre>
    </Scroller>
  );
}

function CheckRow({ check, isPast, isWhole }: { check: CheckState } & Omit<ChecksProps, "checks">): VNode {
  const words = useWords();
  const measured = measurement(check, words);
  const errorLine = !blocksNothing(check) && errorLineOf(check.output);
  const states = { ...words.checkStates, ...(isPast && words.pastStates) };
  const row = (
    <span class="check-row">
      <Mark name={MARKS[check.state]} />
      <span class="check-words">
        <strong class={MARKS[check.state]}>{states[check.state]}</strong>
        {measured ? <span>{measured}</span> : errorLine && <q>{excerpt(errorLine, LONGEST_PART)}</q>}
        <code>{isWhole ? check.command : excerpt(check.command, LONGEST_PART)}</code>
        {check.isOfChain && <small class="quiet">{words.ofGoal}</small>}
      </span>
      {check.failure && (
        <span class="reveal">
          <span>{words.printed}</span>
        </span>
      )}
    </span>
  );
  if (!check.failure) return <li>{row}</li>;
  return (
    <li>
      <details>
        <summary>{row}</summary>
        <Output text={`${check.output}\n\ngil: ${words.original(check.failure)}`.trimStart()} />
      </details>
    </li>
  );
}

function CheckRows({ checks, ...options }: ChecksProps): VNode {
  return <ul>{checks.map((check, index) => <CheckRow key={index} check={check} {...options} />)}</ul>;
}

/** What gil saw for itself. Only such things are put in this box. */
export function Checks({ checks, remark, isWhole, isPast = remark !== undefined }: ChecksProps): VNode | null {
  const words = useWords();
  if (checks.length === 0) return null;
  const sorted = failingFirst(checks);
  const rest = sorted.splice(isWhole ? sorted.length : MOST_UNFOLDED);
  return (
    <div class="fact checks">
      <p class="fact-label">{words.fact}{remark && <span class="quiet">{` · ${remark}`}</span>}</p>
      <CheckRows isPast={isPast} isWhole={isWhole} checks={sorted} />
      {rest.length > 0 && (
        <details>
          <summary class="reveal">{words.more(rest.length)}</summary>
          <CheckRows isPast={isPast} checks={rest} />
        </details>
      )}
    </div>
  );
}
