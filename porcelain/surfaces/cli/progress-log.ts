import type { ProgressLine } from "../../../plumbing/cli/progress-line.ts";

const EVERY_MS = 10_000;

/** Progress for a log or a pipe, where no line can be drawn again. Now and then it says the step, if that is a new one. */
export function progressLog(say: (line: string) => void, everyMs: number = EVERY_MS): ProgressLine {
  let [present, told] = ["", ""];
  let timer: ReturnType<typeof setInterval> | undefined;
  return {
    show(activity: string): void {
      present = activity;
      timer ??= setInterval(() => present !== told && say(told = present), everyMs);
    },
    clear(): void {
      clearInterval(timer);
      timer = undefined;
    },
  };
}
