import type { VNode } from "preact";
import type { MonitorView } from "../../../view/monitor.ts";
import { criterion, headline, remarks, type Statement, stateOfPlay, widerGoal } from "../telling.ts";
import { Checks } from "./checks.tsx";
import { useWords } from "./language.ts";
import { excerpt, Said } from "./said.tsx";

const LONG_TEXT = 100;

function Large({ kind, statement: { label, text, isClaim } }: { kind: string; statement: Statement }): VNode {
  return (
    <div class={kind}>
      {label && <p class="label">{label}</p>}
      <p class={`large ${isClaim ? "claim" : ""} ${text.length > LONG_TEXT ? "long" : ""}`}>{excerpt(text)}</p>
    </div>
  );
}

export function Now({ view }: { view: MonitorView }): VNode {
  const words = useWords();
  const { now, files, request } = view;
  const { text, tone } = stateOfPlay(view, words);
  const isOutdated = files.changes.length > 0 && now.checks.some(({ state }) => state !== "unrun");
  const goal = widerGoal(now, words);
  return (
    <section id="now" class="card" aria-labelledby="now-title">
      <div class="heading">
        <h2 id="now-title">{words.now}</h2>
        <p class={`pill ${tone}`}>{text}</p>
      </div>
      <Large kind="headline" statement={headline(now, words)} />
      <Large kind="criterion" statement={criterion(now, words)} />
      <Checks checks={now.checks} remark={isOutdated ? words.beforeEdits : undefined} />
      {now.problem && now.checks.length === 0 && !now.assurance && <p class="unchecked">{words.noChecks}</p>}
      {!request && <Said lines={[...remarks(now, words), ...(goal ? [goal] : [])]} />}
    </section>
  );
}
