import type { VNode } from "preact";
import { isPassing } from "../../../view/check-state.ts";
import type { Setback } from "../../../view/monitor.ts";
import { turnWords } from "../words/wording.ts";
import { Checks } from "./checks.tsx";
import { excerpt } from "./claims.tsx";
import { useWords } from "./words-context.ts";

function FailureDetails({ setback }: { setback: Setback }): VNode {
  const words = useWords();
  return (
    <div class="thirds">
      <div class="stack">
        <h3 class="label">{words.whatFailed(setback.cycle)}</h3>
        <p class="claim">{excerpt(setback.hypothesis)}</p>
        <Checks
          checks={setback.checks.filter((check) => !isPassing(check)).slice(0, 1)}
          remark={words.atTheTime}
        />
      </div>
      <div class="stack">
        <h3 class="label">{words.lesson}</h3>
        <p class="claim">{excerpt(setback.lesson)}</p>
      </div>
      <div class="stack">
        <h3 class="label">{words.turnTaken}</h3>
        <p>{turnWords(setback, words)}</p>
        {setback.reason && <p class="claim">{excerpt(setback.reason)}</p>}
      </div>
    </div>
  );
}

/** A failure that a success has followed is folded away, so that nobody takes it for the present trouble. */
export function LastFailure({ setback }: { setback: Setback }): VNode {
  const words = useWords();
  const account = <FailureDetails setback={setback} />;
  return (
    <section id="why" class="card" aria-labelledby="why-title">
      <h2 id="why-title">{words.why}</h2>
      {setback.overcomeIn === null ? account : (
        <details>
          <summary class="reveal">{words.overcome(setback.overcomeIn)}</summary>
          {account}
        </details>
      )}
    </section>
  );
}
