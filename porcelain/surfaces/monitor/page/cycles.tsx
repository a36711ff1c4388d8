import type { VNode } from "preact";
import { type CycleDetail, cycleFold, type CycleNode, type StepDetail } from "../../../view/monitor.ts";
import type { Words } from "../words/english.ts";
import { assuranceWords, type Line, subjectOf } from "../words/wording.ts";
import { Checks } from "./checks.tsx";
import { Claims, excerpt } from "./claims.tsx";
import { FileChanges } from "./diff.tsx";
import { Fold } from "./fold.tsx";
import { Mark } from "./marks.tsx";
import { useWords } from "./words-context.ts";

const LONGEST_SUBJECT = 160;

function linesOf({ will, report, approval }: StepDetail, words: Words): Line[] {
  const plan = will
    ? [{ label: words.plan, text: will.nextAction }, { label: words.doneWhen, text: will.doneWhen }]
    : [];
  const fields = Object.entries(report).map(([name, text]) => ({ label: words.fields[name] ?? name, text }));
  return [...plan, ...fields, ...(approval?.comment ? [{ label: words.fields.response, text: approval.comment }] : [])];
}

function Approval({ approval: { approved, channel } }: { approval: NonNullable<StepDetail["approval"]> }): VNode {
  const isRelayed = channel === "relayed";
  const text = useWords().answers[isRelayed ? "relayed" : "person"][approved ? "yes" : "no"];
  return <p class={isRelayed ? "claim" : "fact"}>{text}</p>;
}

function Step({ step }: { step: StepDetail }): VNode {
  const words = useWords();
  const protocol = [step.kind, step.ref, step.snapshot].filter(Boolean).join(" · ");
  return (
    <li class="stack">
      <p class="step-name">
        <strong>{words.steps[step.kind]}</strong>
        {step.status === "open" && <span class="pill busy">{words.standings.open}</span>}
        {step.revisitFrom && <span class="pill plain">{words.wentBackTo(step.parent!)}</span>}
        <code class="quiet">{protocol}</code>
      </p>
      <Claims lines={linesOf(step, words)} isWhole />
      {step.approval && <Approval approval={step.approval} />}
      {step.diff && <FileChanges diff={step.diff} />}
      <Checks checks={step.checks} isPast />
    </li>
  );
}

function Detail({ cycle, detail: { steps, asides, handoff } }: { cycle: CycleNode; detail: CycleDetail }): VNode {
  const words = useWords();
  const { kind, number, chain } = cycle;
  const assurance = assuranceWords(cycle, words);
  const lines = asides.map(({ kind, reason, approval }) => ({
    label: words.asides[kind],
    text: reason,
    remark: approval ? words.approvals[approval] : undefined,
  }));
  return (
    <div class="stack">
      <p class="step-name">
        {assurance && <strong>{assurance}</strong>}
        <code class="quiet">{`${kind} · cycle:C${number} · chain:C${chain}`}</code>
      </p>
      <ol class="steps">{steps.map((step) => <Step key={step.ref} step={step} />)}</ol>
      <Claims lines={[...lines, ...(handoff ? [{ label: words.handoff, text: handoff }] : [])]} isWhole />
    </div>
  );
}

function Cycle({ cycle }: { cycle: CycleNode }): VNode {
  const words = useWords();
  const summary = (
    <span class="row">
      <Mark name={cycle.standing} />
      <span class="row-name">{`${words.round(cycle.number)} · ${words.standings[cycle.standing]}`}</span>
      <span class="row-text">{excerpt(subjectOf(cycle, words), LONGEST_SUBJECT)}</span>
      {cycle.undoneFailures > 0 && <span class="pill bad">{words.undoneFailures(cycle.undoneFailures)}</span>}
    </span>
  );
  return (
    <Fold name={cycleFold(cycle.number)} summary={summary}>
      {cycle.detail && <Detail cycle={cycle} detail={cycle.detail} />}
    </Fold>
  );
}

export function Cycles({ cycles }: { cycles: readonly CycleNode[] }): VNode {
  return <div>{cycles.toReversed().map((cycle) => <Cycle key={cycle.number} cycle={cycle} />)}</div>;
}
