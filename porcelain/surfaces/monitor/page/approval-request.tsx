import type { VNode } from "preact";
import type { Diff } from "../../../view/file-diffs.ts";
import type { MonitorView } from "../../../view/monitor.ts";
import { goalToJudge, mayLoosen, results, termsOf } from "../words/wording.ts";
import { Checks } from "./checks.tsx";
import { Claims } from "./claims.tsx";
import { FileChanges } from "./diff.tsx";
import { Scroller } from "./fold.tsx";
import { Caution } from "./marks.tsx";
import { useWords } from "./words-context.ts";

/** How the reader can answer: on this page, in a window that it can ask for, or only somewhere else. */
export type Answering = "here" | "window" | "elsewhere";

function Answer({ answering, digest }: { answering: Answering; digest: string }): VNode {
  const words = useWords();
  if (answering === "elsewhere") {
    return (
      <p class="answer quiet">
        {words.readOnly} <code class="command">gil approve</code>
      </p>
    );
  }
  if (answering === "window") {
    return (
      <div class="answer">
        <button type="button" class="primary" data-window>{words.openWindow}</button>
      </div>
    );
  }
  return (
    <fieldset id="answer" class="answer" data-digest={digest} aria-labelledby="needs-you-title">
      <label for="comment">{words.comment}</label>
      <textarea id="comment" rows={2} maxlength={4000} />
      <div class="buttons">
        <button type="button" class="primary" data-answer="yes">{words.approve}</button>
        <button type="button" data-answer="no">{words.reject}</button>
      </div>
    </fieldset>
  );
}

/** The totals say what lies beyond the edge of the box. */
function PinnedChanges({ diff }: { diff: Diff }): VNode {
  const label = useWords().pinnedDiff(diff.files.length + diff.omittedFiles);
  const total = (kind: "added" | "removed"): number => diff.files.reduce((sum, file) => sum + file[kind], 0);
  return (
    <div>
      <p class="terms">{`${label} (+${total("added")} −${total("removed")})`}</p>
      <Scroller kind="pinned" label={label}>
        <FileChanges diff={diff} />
      </Scroller>
    </div>
  );
}

function Background({ goal, view }: { goal: string; view: MonitorView }): VNode {
  const words = useWords();
  return (
    <>
      <Claims lines={[{ label: words.goalWas, text: goal }]} isWhole />
      <Checks {...results(view, words)} isWhole />
      {view.now.checks.length === 0 && <Caution>{words.uncheckedGoal}</Caution>}
    </>
  );
}

/** Nothing here is shortened without saying so, because it is what the person agrees to. */
export function ApprovalRequest({ view, answering }: { view: MonitorView; answering: Answering }): VNode {
  const request = view.request!;
  const goal = goalToJudge(view);
  const words = useWords();
  return (
    <section id="needs-you" class="card" aria-labelledby="needs-you-title">
      <div class="proposal">
        <div class="heading">
          <h2 id="needs-you-title" class="pill doubt">{words.needsYou}</h2>
          <p class="question">{words.requests[request.kind]}</p>
        </div>
        <p class="claim statement">{request.statement}</p>
        {termsOf(request, words).map(({ label, items }) => (
          <p key={label} class="terms">
            <span>{label}</span>
            {items.map((item, index) => <code key={index} class="command">{item}</code>)}
          </p>
        ))}
        {request.pinnedDiff && <PinnedChanges diff={request.pinnedDiff} />}
        {goal && <Background goal={goal} view={view} />}
      </div>
      <div class="stack">
        {mayLoosen(request) && <Caution>{words.loosening}</Caution>}
        <Answer answering={answering} digest={request.digest} />
      </div>
    </section>
  );
}
