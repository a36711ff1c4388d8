import assert from "node:assert/strict";
import { namesIn, removeAll } from "../../plumbing/base/files.ts";
import { Rig, WRITERS } from "./faults.ts";
import { until } from "./until.ts";

const PARALLEL = ["left", "right"];

/** Starts the run afresh. The two tasks of a graph are held until both are running, or gil has ended. */
async function startWith(rig, fault) {
  removeAll(rig.stateDir);
  const latches = rig.contract.writer.tasks ? PARALLEL : [];
  latches.forEach((name) => rig.hold(name));
  const launched = rig.launch(await rig.startWords(), fault);
  await until(() => launched.hasEnded || latches.every((name) => rig.isWaitingAt(name)));
  // If gil has ended, the latches stay held, so that a survivor cannot slip away by finishing.
  if (!launched.hasEnded) rig.release();
  const outcome = await launched.ended;
  await rig.untilNoProcess();
  rig.release();
  return { ...outcome, lines: launched.lines() };
}

async function undisturbed(rig) {
  const { code, stdout, stderr, lines } = await startWith(rig, {});
  assert.equal(code, 0, stderr);
  const writes = lines.filter((line) => line.startsWith("wrote ")).map((line) => line.slice("wrote ".length));
  assert.equal(new Set(writes).size, rig.sql("SELECT seq FROM events").length, "Every event has a write of its own.");
  assert.equal(lines.filter((line) => line.startsWith("released ")).length, rig.dispatched().length);
  return { writes, candidate: JSON.parse(stdout).candidateDigest };
}

/** A process is let through only once a write of its own is on the disk, and never after any write has failed. */
function assertNothingDispatched(lines, at) {
  const fault = lines.indexOf(`fault ${at}`);
  for (const [index, line] of lines.entries()) {
    if (!line.startsWith("released ")) continue;
    const process = line.slice("released process.identified ".length);
    const needed = [`wrote process.dispatched ${process}`, `synced process.identified ${process}`];
    assert.ok(index < fault && needed.every((step) => lines.slice(0, index).includes(step)), lines.join("\n"));
  }
}

async function finishAfter(rig, at, isKept) {
  if (at.startsWith("run.started") && !isKept) {
    assert.equal((await rig.refusal("inspect", "r")).code, "no-run");
    return await rig.start();
  }
  const found = await rig.state("inspect", "r");
  if (at.startsWith("run.judged") && isKept) return found;
  assert.deepEqual([found.execution, found.verification], ["paused", "pending"]);
  assert.ok(found.tasks.every(({ status }) => status !== "running" && status !== "failed"));
  assert.ok(found.readiness === "ready" || found.reason === "requests-used", found.reason);

  const before = rig.dispatched().length;
  const finished = await rig.follow(found.command);
  const done = found.tasks.filter(({ status }) => status === "succeeded").map(({ id }) => id);
  assert.deepEqual(rig.dispatched().slice(before).filter((id) => done.includes(id)), []);
  assert.ok(finished.tasks.every(({ attempts }) => attempts <= 1));
  return finished;
}

async function disturb(rig, at, mode, candidate) {
  const { code, signal, stderr, lines } = await startWith(rig, { at, mode });
  assert.ok(lines.includes(`fault ${at}`), "The write was never reached.");
  if (mode.startsWith("killed")) assert.equal(signal, "SIGKILL");
  else assert.deepEqual([code, JSON.parse(stderr).error.code], [3, "disk"]);
  assertNothingDispatched(lines, at);

  const finished = await finishAfter(rig, at, mode === "killed after" || mode === "failed but kept");
  rig.assertVerified(finished);
  assert.equal(finished.candidateDigest, candidate);
  assert.deepEqual(namesIn(rig.root).sort(), [".gil", "in.txt"]);
  assert.equal(rig.read("in.txt"), "hello");
}

/** Disturbs each journal write of an undisturbed run in turn, and finishes the run each time. */
export function sweep(profile, mode) {
  Deno.test(`a ${profile} run can be finished whichever journal write is hit (${mode})`, async (test) => {
    using rig = new Rig(WRITERS[profile]);
    const { writes, candidate } = await undisturbed(rig);
    for (const at of writes) await test.step(at, () => disturb(rig, at, mode, candidate));
    // Dying just after one write leaves what dying just before the next does, but the last has no next.
    if (mode !== "killed before") return;
    await test.step("after the last", () => disturb(rig, writes.at(-1), "killed after", candidate));
  });
}
