import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";

const PATIENCE_MS = 120_000;

/** Waits for a condition, and fails if it never holds. */
export async function until(condition: () => unknown): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!await condition()) {
    assert.ok(performance.now() < deadline, `It never happened: ${condition}`);
    await pause(5);
  }
}
