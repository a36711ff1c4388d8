import { type ChainRef, type Cycle, type CycleRef, numberOf, type StepRef } from "./experiment-state.ts";

/** `step:C2/S3`, `C2/S3`, or `S3` within a Cycle. */
export function parseStepRef(typed: string, within?: Cycle): StepRef | undefined {
  const match = /^(?:step:)?(?:c(\d{1,9})\/)?s(\d{1,9})$/i.exec(typed.trim());
  const cycle = match?.[1] ?? (within && numberOf(within.ref));
  return match && cycle ? `step:C${Number(cycle)}/S${Number(match[2])}` : undefined;
}

/** `cycle:C2`, or `C2`. */
export function parseCycleRef(typed: string): CycleRef | undefined {
  const match = /^(?:cycle:)?c(\d{1,9})$/i.exec(typed.trim());
  return match ? `cycle:C${Number(match[1])}` : undefined;
}

/** `chain:C1`, or `C1`. */
export function parseChainRef(typed: string): ChainRef | undefined {
  const match = /^(?:chain:)?c(\d{1,9})$/i.exec(typed.trim());
  return match ? `chain:C${Number(match[1])}` : undefined;
}

const PART_OF_EXISTENCE =
  /^(?:(?:will:)?(w)|(?:knowledge:)?(k)|(?:memory:)?(m)|(?:relation:)?(r)|(?:(?:journey:)?x1@)?(j)|(?:existence:)?(x))(\d{1,9})$/i;

/** `W4` for `will:W4` or `w4`, and likewise for the Existence and its other parts. */
export function parseShortRef(typed: string): string | undefined {
  const [letter, number] = PART_OF_EXISTENCE.exec(typed.trim())?.slice(1).filter(Boolean) ?? [];
  return letter && letter.toUpperCase() + Number(number);
}
