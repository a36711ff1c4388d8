/** Long polling: the next update for a live page. */
import { basename } from "node:path";
import { asRefusal } from "../../../plumbing/base/failure.ts";
import type { ChangeNotifier } from "./change-notifier.ts";
import type { LiveProject } from "./live-project.ts";
import { type Reader, renderBody, renderUnreadable, titleOf } from "./page/body.tsx";
import { type ScriptWords, scriptWords } from "./page/document.tsx";
import { refusalWords } from "./words/wording.ts";

/** A question is answered within this time even if nothing changes, so that silence tells a page that gil has gone. */
const HEARTBEAT_MS = 10_000;

/** What a live page is sent. With neither a body nor a problem, nothing has changed. */
export interface Frame {
  readonly version: string;
  readonly words: ScriptWords;
  readonly title?: string;
  readonly body?: string;
  /** Why the project cannot be read. The body is then only for a page that has none yet. */
  readonly problem?: string;
}

export interface Viewer extends Pick<Reader, "words" | "answering"> {
  /** The version that it shows. */
  readonly since: string | null;
  /** The open folds, with commas between them. */
  readonly unfolded: string | null;
  readonly gone?: AbortSignal;
  readonly otherProjects?: () => Reader["otherProjects"];
}

/** The page as it is now, once that may differ from what the viewer shows. */
export async function nextFrame(project: LiveProject, changes: ChangeNotifier, viewer: Viewer): Promise<Frame> {
  const { words, answering, since, unfolded, gone } = viewer;
  project.keepWatching();
  await changes.after(since, HEARTBEAT_MS, gone);

  // The version is taken first, so that a change during the read leads to another.
  const frame = { version: changes.version, words: scriptWords(words) };
  if (frame.version === since || gone?.aborted) return frame;
  const folds = new Set(unfolded?.split(","));
  const isUnfolded = (fold: string): boolean => folds.has(fold);
  const reader = { words, answering, isUnfolded, isLive: true, otherProjects: viewer.otherProjects?.() ?? [] };
  try {
    const view = await project.read(isUnfolded);
    return { ...frame, title: titleOf(view, words), body: renderBody(view, reader) };
  } catch (error) {
    const problem = refusalWords(asRefusal(error), words);
    return { ...frame, problem, body: renderUnreadable(basename(project.root), reader) };
  }
}
