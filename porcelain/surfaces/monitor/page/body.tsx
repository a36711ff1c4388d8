import type { VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { escapeControls } from "../../../../plumbing/base/text.ts";
import type { MonitorView, Unfolded } from "../../../view/monitor.ts";
import type { Words } from "../words/english.ts";
import { leadingRun } from "../words/wording.ts";
import { Details } from "./details.tsx";
import { Journey } from "./journey.tsx";
import { Language } from "./language.ts";
import { Masthead, type Neighbour } from "./masthead.tsx";
import { type Answering, NeedsYou } from "./needs-you.tsx";
import { Next } from "./next.tsx";
import { Now } from "./now.tsx";
import { Why } from "./why.tsx";

/** Who is looking, and through what. */
export interface Reader {
  readonly words: Words;
  readonly isUnfolded: Unfolded;
  readonly isLive: boolean;
  readonly answering: Answering;
  readonly neighbours: readonly Neighbour[];
}

/** Control characters are made visible, since they could hide part of a command or reverse the order of its letters. */
export function markup(content: VNode, words: Words): string {
  return escapeControls(renderToString(<Language.Provider value={words}>{content}</Language.Provider>));
}

export function titleOf({ project, request }: MonitorView, words: Words): string {
  return `${request ? `● ${words.needsYou} · ` : ""}${project} · ${words.title}`;
}

/** For a project that cannot be read: its name, and the way to the others. */
export function renderUnread(project: string, { words, neighbours }: Reader): string {
  return markup(<Masthead view={{ project, lastEventAt: null }} neighbours={neighbours} isLive />, words);
}

export function renderBody(view: MonitorView, { words, isUnfolded, isLive, answering, neighbours }: Reader): string {
  const { request, setback } = view;
  return markup(
    <>
      <Masthead view={view} neighbours={neighbours} isLive={isLive} />
      <main id="main" class={request ? "asking" : undefined}>
        {request && <NeedsYou view={view} answering={answering} />}
        <Now view={view} />
        <Next view={view} />
        {!leadingRun(view) && <Journey view={view} />}
        {setback && <Why setback={setback} />}
        <Details view={view} isUnfolded={isUnfolded} />
      </main>
      <footer id="key" class="quiet">{words.key}</footer>
    </>,
    words,
  );
}
