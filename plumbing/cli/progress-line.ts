import { writeAll } from "../base/files.ts";
import type { Progress } from "../base/progress.ts";
import { encode, escapeControls } from "../base/text.ts";

const QUIET_MS = 500;
const REDRAW_MS = 100;
const LOG_EVERY_MS = 30_000;
const WIDTH = 80;

export interface ProgressLine {
  readonly show: Progress;
  clear(): void;
}

/**
 * Self-erasing lines on stderr, drawn only on a terminal and only once the work has taken a while. In a pipe or a log,
 * long work gets a plain line now and then, since an agent's host may end a command that falls silent.
 */
export function progressLine(startedAt: number = 0): ProgressLine {
  let activity = "";
  let timer: ReturnType<typeof setInterval> | undefined;
  let linesDrawn = 0;

  function erasure(): string {
    return linesDrawn === 0 ? "" : `\r${"\x1b[A".repeat(linesDrawn - 1)}\x1b[J`;
  }

  function draw(): void {
    const elapsed = performance.now() - startedAt;
    if (elapsed < QUIET_MS) return;
    // Lines that wrapped or scrolled away could not be erased.
    const { columns, rows } = Deno.consoleSize();
    const lines = `${(elapsed / 1000).toFixed(1)}s ${escapeControls(activity)}`.split("\n").slice(0, (rows || 24) - 1);
    writeAll(Deno.stderr, encode(erasure() + lines.map((line) => line.slice(0, (columns || WIDTH) - 1)).join("\n")));
    linesDrawn = lines.length;
  }

  function log(): void {
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    writeAll(Deno.stderr, encode(`${seconds}s ${escapeControls(activity).split("\n")[0]}\n`));
  }

  return {
    show(next: string, mayBeLong: boolean = false): void {
      activity = next;
      if (Deno.stderr.isTerminal()) timer ??= setInterval(draw, REDRAW_MS);
      else if (mayBeLong) timer ??= setInterval(log, LOG_EVERY_MS);
    },
    clear(): void {
      // Any use of a timer loads the runtime's code for them.
      if (timer !== undefined) clearInterval(timer);
      timer = undefined;
      writeAll(Deno.stderr, encode(erasure()));
      linesDrawn = 0;
    },
  };
}
