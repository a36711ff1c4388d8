import type { Stream } from "../journal/stream.ts";
import type { Place } from "../store/store.ts";
import type { Arguments, Syntax } from "./arguments.ts";
import type { Output } from "./output.ts";

export interface Context {
  readonly args: Arguments;
  /** Where the command runs, and on whose behalf. */
  readonly place: Place;
  readonly out: Output;
  /** For remarks that are not the result. Flushed when the command ends. */
  readonly err: Output;
  /** Takes the progress line away, for a command that is about to write to the terminal itself. */
  readonly clearProgress: () => void;
  /** Every stream that the journal can hold. */
  readonly streams: () => Promise<readonly Stream[]>;
  /** What `--help` says of the command that these words name, if they name one. */
  readonly describe: (words: readonly string[]) => Promise<{ summary: string; text: string } | undefined>;
}

/** 1 is a failed verdict. Anything else that is not success is a thrown refusal. */
export type Outcome = 0 | 1 | void;

export interface Command extends Syntax {
  readonly summary: string;
  readonly example: string;
  /** More for `--help`, which may depend on the project's state. */
  explain?(context: Context): Promise<string> | string;
  run(context: Context): Promise<Outcome> | Outcome;
}
