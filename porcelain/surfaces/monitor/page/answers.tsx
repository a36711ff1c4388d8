import type { VNode } from "preact";
import type { Answer, CheckedCitation } from "../../../../plumbing/model/checked-answer.ts";
import { citedPlace } from "../../../view/answer.ts";
import type { AnswerCard } from "../../../view/monitor.ts";
import type { Words } from "../words/english.ts";
import { timeWords, type Tone } from "../words/wording.ts";
import { Claims } from "./claims.tsx";
import { Caution } from "./marks.tsx";
import { useWords } from "./words-context.ts";

/** A review is only a model's judgement, so it never gets the colour of a passed check. */
const TONES: Record<keyof Words["turnStates"], Tone> = {
  reviewed: "plain",
  unreviewed: "doubt",
  failed: "bad",
  unfinished: "busy",
  forgotten: "plain",
};

function Citation({ citation }: { citation: CheckedCitation }): VNode {
  const { quotes } = useWords();
  const place = <code>{citedPlace(citation)}</code>;
  if (!citation.valid) return <Caution>{quotes.missing} {place}</Caution>;
  return (
    <div class="fact">
      <p class="fact-label">
        {quotes.found} <span class="quiet">{place}{citation.class === "claim" && ` · ${quotes.ofClaim}`}</span>
      </p>
      <pre>{citation.quote}</pre>
    </div>
  );
}

function Statements({ answer: { statements, citations, objections } }: { answer: Answer }): VNode {
  const words = useWords();
  const sources = (cited: readonly number[]): string =>
    cited.map((index) => citations[index]).filter(({ valid }) => valid).map(citedPlace).join(", ");
  return (
    <>
      <Claims lines={objections.map(({ reason }) => ({ label: words.objection, text: reason }))} isWhole />
      {statements.map(({ text, citations: cited }, index) => (
        <p key={index} class="claim">
          {text}
          <small class="quiet">{sources(cited) || words.noCitation}</small>
        </p>
      ))}
      {citations.map((citation, index) => <Citation key={index} citation={citation} />)}
    </>
  );
}

export function Turn({ turn: { turn, at, question, outcome, answer } }: { turn: AnswerCard }): VNode {
  const words = useWords();
  const state = outcome !== "answered" ? outcome : answer!.reviewed ? "reviewed" : "unreviewed";
  return (
    <li class="stack">
      <p class="step-name">
        <strong>{question}</strong>
        <span class={`pill ${TONES[state]}`}>{words.turnStates[state]}</span>
        <span class="quiet">{timeWords(at, words)}</span>
        <code class="quiet">{turn}</code>
      </p>
      {answer && <Statements answer={answer} />}
    </li>
  );
}
