import type { VNode } from "preact";
import type { GraphTask, RunCard } from "../../../view/monitor.ts";
import type { Words } from "../words/english.ts";
import { runState, timeWords } from "../words/wording.ts";
import { Checks, Output } from "./checks.tsx";
import { FileChanges } from "./diff.tsx";
import { Scroller } from "./fold.tsx";
import { Caution, type MarkName, Shape } from "./marks.tsx";
import { useWords } from "./words-context.ts";

const BOX = { width: 200, height: 46 };
const PITCH = { x: 240, y: 56 };
const MOST_FAILURES = 5;

const TASK_MARKS: Record<GraphTask["status"], MarkName> = {
  pending: "upcoming",
  blocked: "upcoming",
  running: "open",
  interrupted: "warning",
  succeeded: "proven",
  failed: "failed",
};

/** Each task stands one column to the right of the last that it waits for. */
function placed(tasks: readonly GraphTask[]): Map<string, { column: number; x: number; y: number }> {
  const places = new Map<string, { column: number; x: number; y: number }>();
  const heights: number[] = [];
  for (const { id, dependsOn } of tasks) {
    const column = dependsOn.reduce((last, parent) => Math.max(last, places.get(parent)!.column + 1), 0);
    const row = heights[column] ?? 0;
    heights[column] = row + 1;
    places.set(id, { column, x: 1 + column * PITCH.x, y: 1 + row * PITCH.y });
  }
  return places;
}

function taskWords({ status, worker }: GraphTask, hasWorkers: boolean, words: Words): string {
  if (worker) return `${words.taskStates[status]} · ${words.onWorker(worker)}`;
  return status === "running" && hasWorkers ? words.queued : words.taskStates[status];
}

function TaskGraph({ run: { tasks, workers } }: { run: RunCard }): VNode {
  const words = useWords();
  const places = placed(tasks);
  const extent = (axis: "x" | "y"): number =>
    places.values().reduce((most, place) => Math.max(most, place[axis]), 0) + 2;
  const edges = tasks.flatMap(({ id, dependsOn }) =>
    dependsOn.map((parent) => {
      const [from, to] = [places.get(parent)!, places.get(id)!];
      const [x, y, endY] = [from.x + BOX.width, from.y + BOX.height / 2, to.y + BOX.height / 2];
      return `M${x} ${y}C${x + 24} ${y} ${to.x - 24} ${endY} ${to.x} ${endY}`;
    })
  );
  return (
    <Scroller kind="tasks" label={words.tasks(tasks.length)}>
      <svg width={extent("x") + BOX.width} height={extent("y") + BOX.height}>
        <path class="edge" d={edges.join("")} />
        {tasks.map((task) => (
          <g key={task.id} class="task" transform={`translate(${places.get(task.id)!.x} ${places.get(task.id)!.y})`}>
            <title>{`${task.id}: ${taskWords(task, workers !== null, words)}`}</title>
            <rect {...BOX} rx="8" />
            <g transform={`translate(20 ${BOX.height / 2}) scale(0.85)`}>
              <Shape name={TASK_MARKS[task.status]} />
            </g>
            <foreignObject x="38" y="4" width={BOX.width - 44} height={BOX.height - 6}>
              <p>{task.id}</p>
              <p class="quiet">{taskWords(task, workers !== null, words)}</p>
            </foreignObject>
          </g>
        ))}
      </svg>
    </Scroller>
  );
}

export function Run({ run }: { run: RunCard }): VNode {
  const words = useWords();
  const { text, tone } = runState(run, words);
  const remarks = [
    timeWords(run.startedAt, words),
    run.workers?.checking && words.checkedOn(run.workers.checking),
    run.unconfined && words.warnings.unconfined,
  ];
  const failed = run.tasks.filter(({ status }) => status === "failed").slice(0, MOST_FAILURES);
  const trouble = [
    run.failure && words.original(run.failure),
    ...failed.map(({ id, failure, output }) => `${id}: ${failure}\n${output ?? ""}`),
  ];
  return (
    <li id={`run-${run.runId}`} class="stack">
      <p class="step-name">
        <span class={`pill ${tone}`}>{text}</span>
        <code>{run.runId}</code>
        <span class="quiet">{remarks.filter(Boolean).join(" · ")}</span>
      </p>
      <p class="claim">{run.goal}</p>
      <TaskGraph run={run} />
      {run.workers?.waiting && <Caution>{words.original(run.workers.waiting)}</Caution>}
      {trouble.some(Boolean) && <Output text={trouble.filter(Boolean).join("\n\n").trimEnd()} />}
      <Checks checks={run.checks} isPast />
      {run.diff && <FileChanges diff={run.diff} />}
    </li>
  );
}
