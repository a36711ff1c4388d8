import { writeAll } from "./output.ts";
import { encode, escapeControls } from "./text.ts";

const QUIET_MS = 500;
const REDRAW_MS = 100;
const ERASE_LINE = "\r\x1b[K";

/** Told what long work is doing now. The library never draws; a surface decides what to show. */
export type Progress = (activity: string) => void;

export interface ProgressLine {
  readonly show: Progress;
  clear(): void;
}

/** One self-erasing line on stderr, drawn only on a terminal and only once the work has taken a while. */
export function progressLine(): ProgressLine {
  let activity = "";
  let timer: ReturnType<typeof setInterval> | undefined;
  let isDrawn = false;

  function draw(): void {
    const elapsed = performance.now();
    if (elapsed < QUIET_MS) return;
    const line = `${(elapsed / 1000).toFixed(1)}s ${escapeControls(activity).replaceAll("\n", " ")}`;
    writeAll(Deno.stderr, encode(ERASE_LINE + line.slice(0, 78)));
    isDrawn = true;
  }

  return {
    show(next: string): void {
      activity = next;
      if (timer === undefined && Deno.stderr.isTerminal()) timer = setInterval(draw, REDRAW_MS);
    },
    clear(): void {
      clearInterval(timer);
      timer = undefined;
      if (isDrawn) writeAll(Deno.stderr, encode(ERASE_LINE));
      isDrawn = false;
    },
  };
}
