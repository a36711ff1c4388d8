import { CHECKS } from "../plumbing/checks/events.ts";
import { NOTES, type Stream } from "../plumbing/journal/stream.ts";
import { SANDBOX } from "../plumbing/sandbox/events.ts";
import { KNOWLEDGE } from "../plumbing/search/events.ts";
import { WORKTREE } from "../plumbing/worktree/saves.ts";
import { SETUP } from "./surfaces/hooks/setup/stream.ts";
import { TURNS } from "./workflows/ask/events.ts";
import { MEMORY } from "./workflows/experiment/memory.ts";
import { EXPERIMENT } from "./workflows/experiment/reduce.ts";
import { RUNS } from "./workflows/run/events.ts";

/** Every stream that a journal can hold, with the class of each of its event types. */
export const STREAMS: readonly Stream[] = [
  EXPERIMENT,
  MEMORY,
  RUNS,
  TURNS,
  WORKTREE,
  SANDBOX,
  CHECKS,
  KNOWLEDGE,
  SETUP,
  NOTES,
];
