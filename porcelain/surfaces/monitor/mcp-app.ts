import { findStore, type Place } from "../../../plumbing/store/store.ts";
import { ALL_FOLDED } from "../../view/monitor.ts";
import HOST from "./browser/host.js" with { type: "text" };
import LIVE from "./browser/live.js" with { type: "text" };
import { ChangeNotifier } from "./change-notifier.ts";
import { type Frame, nextFrame } from "./frames.ts";
import { LiveProject } from "./live-project.ts";
import { renderDocument } from "./page/document.tsx";
import { emptyMonitor, readMonitor } from "./read-view.ts";
import { renderText } from "./terminal-text.ts";
import { localWords, wordsFor } from "./words/choose-language.ts";

/** The text form, for a caller that may come before the project has a store. */
export async function summaryOf(place: Place): Promise<string> {
  using store = findStore(place);
  return renderText(store ? await readMonitor(place, ALL_FOLDED) : emptyMonitor(place.folder), localWords());
}

/** The live page inside an agent's host. The host could press any button in it, so it has none that approves. */
export class McpApp {
  readonly #changes = new ChangeNotifier();
  readonly #project: LiveProject;

  constructor(root: string) {
    this.#project = new LiveProject(root, this.#changes);
  }

  /** It holds nothing of the project, since a host may keep it. */
  page(): string {
    const words = localWords();
    return renderDocument({ words, title: words.title, body: "", script: LIVE + HOST });
  }

  frame(query: URLSearchParams, gone: AbortSignal): Promise<Frame> {
    const [since, unfolded, words] = [query.get("since"), query.get("unfolded"), wordsFor(query.get("locale"))];
    return nextFrame(this.#project, this.#changes, { since, unfolded, words, answering: "window", gone });
  }
}
