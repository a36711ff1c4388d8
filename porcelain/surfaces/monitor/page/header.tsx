import type { VNode } from "preact";
import type { MonitorView } from "../../../view/monitor.ts";
import { timeWords } from "../words/wording.ts";
import { useWords } from "./words-context.ts";

const MOST_WAITING_SHOWN = 3;

/** Another of the user's projects, to which the window can switch. */
export interface OtherProject {
  readonly id: string;
  readonly name: string;
  readonly root: string;
  readonly isWaiting: boolean;
}

function Switcher({ otherProjects }: { otherProjects: readonly OtherProject[] }): VNode {
  const words = useWords();
  const waiting = otherProjects.filter(({ isWaiting }) => isWaiting);
  return (
    <nav id="projects" aria-label={words.projects}>
      <details>
        <summary>{words.projects}</summary>
        <ul class="menu">
          {otherProjects.map(({ id, name, root, isWaiting }) => (
            <li key={id}>
              <a href={`?project=${id}`}>
                <strong>{name}</strong> {isWaiting && <span class="pill doubt">{words.waitingProject}</span>}
                <span class="quiet">{root}</span>
              </a>
            </li>
          ))}
        </ul>
      </details>
      {waiting.slice(0, MOST_WAITING_SHOWN).map(({ id, name }) => (
        <a key={id} class="pill doubt" href={`?project=${id}`}>{`${name} · ${words.waitingProject}`}</a>
      ))}
    </nav>
  );
}

interface HeaderProps {
  readonly view: Pick<MonitorView, "project" | "lastEventAt">;
  readonly otherProjects: readonly OtherProject[];
  readonly isLive: boolean;
}

export function Header({ view: { project, lastEventAt }, otherProjects, isLive }: HeaderProps): VNode {
  const words = useWords();
  return (
    <header id="header">
      <h1>
        <span class="brand">gil</span> {project}
      </h1>
      {otherProjects.length > 0
        ? <Switcher otherProjects={otherProjects} />
        : <p class="tagline quiet">{words.tagline}</p>}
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
