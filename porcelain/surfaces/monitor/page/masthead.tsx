import type { VNode } from "preact";
import type { MonitorView } from "../../../view/monitor.ts";
import { timeWords } from "../words/wording.ts";
import { useWords } from "./language.ts";

const MOST_CALLING = 3;

/** Another of the user's projects, to which the window can switch. */
export interface Neighbour {
  readonly id: string;
  readonly name: string;
  readonly root: string;
  readonly isWaiting: boolean;
}

function Switcher({ neighbours }: { neighbours: readonly Neighbour[] }): VNode {
  const words = useWords();
  const waiting = neighbours.filter(({ isWaiting }) => isWaiting);
  return (
    <nav id="projects" aria-label={words.projects}>
      <details>
        <summary>{words.projects}</summary>
        <ul class="menu">
          {neighbours.map(({ id, name, root, isWaiting }) => (
            <li key={id}>
              <a href={`?project=${id}`}>
                <strong>{name}</strong> {isWaiting && <span class="pill doubt">{words.waitingProject}</span>}
                <span class="quiet">{root}</span>
              </a>
            </li>
          ))}
        </ul>
      </details>
      {waiting.slice(0, MOST_CALLING).map(({ id, name }) => (
        <a key={id} class="pill doubt" href={`?project=${id}`}>{`${name} · ${words.waitingProject}`}</a>
      ))}
    </nav>
  );
}

interface MastheadProps {
  readonly view: Pick<MonitorView, "project" | "lastEventAt">;
  readonly neighbours: readonly Neighbour[];
  readonly isLive: boolean;
}

export function Masthead({ view: { project, lastEventAt }, neighbours, isLive }: MastheadProps): VNode {
  const words = useWords();
  return (
    <header id="masthead">
      <h1>
        <span class="brand">gil</span> {project}
      </h1>
      {neighbours.length > 0 ? <Switcher neighbours={neighbours} /> : <p class="tagline quiet">{words.tagline}</p>}
      <p class="pulse quiet">
        {lastEventAt && <span class="activity">{words.lastActivity(timeWords(lastEventAt, words))}</span>}
        {isLive
          ? <span class="when-live">{words.live}</span>
          : <span>{words.copy(timeWords(new Date().toISOString(), words))}</span>}
        {isLive && <span class="when-stale">{words.notLive}</span>}
      </p>
    </header>
  );
}
