import { indent, listPaths } from "../../../../plumbing/base/text.ts";
import type { Assurance, CheckOutcome, CheckReport, SelfJudged } from "../../../../plumbing/checks/check-report.ts";
import { describeCheck } from "../../../../plumbing/checks/check.ts";
import type { Pins } from "../../../../plumbing/checks/pins.ts";
import { scriptPattern, scriptsOf } from "../../../../plumbing/checks/scripts.ts";
import { isManifest } from "../../../../plumbing/sandbox/policy/dependencies.ts";
import { digestOf } from "../../../../plumbing/store/digest.ts";
import type { TreeId } from "../../../../plumbing/store/id.ts";
import { EMPTY_TREE } from "../../../../plumbing/store/tree.ts";
import { outcomeLine, pinRemarks } from "../../../view/check-report.ts";
import { lines } from "../../../view/prose.ts";
import { refuse } from "../state/refusals.ts";
import { selfJudgedIn } from "./changed-check-scripts.ts";
import { checksInForce, checksOnBaseline, currentChecks, isRunOf, pinsInForce } from "./checks-in-force.ts";
import { checksWithInheritedTests } from "./inherited-tests.ts";
import type { MoveDraft } from "./move-draft.ts";

/** Thrown when a success has to wait for the person. The whole move is then held, and made again if they agree. */
export class DependenciesChanged {
  constructor(readonly paths: readonly string[], readonly digest: string) {}
}

function describeUnmet(unmet: readonly CheckOutcome[], report: CheckReport): string {
  return indent(lines(unmet.map(outcomeLine), pinRemarks(report)));
}

function checksUnmet(draft: MoveDraft, unmet: readonly CheckOutcome[], report: CheckReport): Error {
  const { ref } = draft.inherited.baseline;
  const isOwn = ({ check }: CheckOutcome): boolean => draft.cycle.checks.map(describeCheck).includes(check);
  const message = lines(
    `This cannot close as a success. gil ran the checks on ${ref}:`,
    describeUnmet(unmet, report),
    !unmet.every(isOwn) && "An acceptance check of the Chain that has passed must keep passing.",
  );
  const ways = [
    'Send the Report to gil next again with "verdict: failure", or with a new hypothesis in place of the verdict.',
    pinRemarks(report).length > 0 && "If a pinned file rightly has to change, ask the person through gil amend.",
  ];
  return refuse("checks-unmet", message, ways.filter(Boolean).join(" "));
}

function requirePassing(draft: MoveDraft, binding: readonly string[], report: CheckReport): void {
  const unmet = report.checks.filter(({ check, passed }) => !passed && binding.includes(check));
  if (unmet.length > 0) throw checksUnmet(draft, unmet, report);
}

/** Success is a statement about a tree, so it needs a passing receipt for that very tree. */
export function assessSuccess(
  draft: MoveDraft,
): { assurance: Assurance; fixed?: string[]; selfJudged?: SelfJudged[] } {
  if (checksInForce(draft).length === 0) return { assurance: "claimed" };
  const report = currentChecks(draft);
  const binding = [...draft.cycle.checks.map(describeCheck), ...draft.inherited.held];
  requirePassing(draft, binding, report);
  const withInherited = checksWithInheritedTests(draft, report);
  if (withInherited) requirePassing(draft, binding, withInherited);

  const passing = report.checks.filter(({ passed }) => passed).map(({ check }) => check);
  if (passing.length === 0) return { assurance: "claimed" };
  requireSameDependencies(draft, report);

  const selfJudged = selfJudgedIn(draft, report);
  const counted = passing.filter((check) => !selfJudged.some((each) => each.check === check));
  const fixed = counted.length > 0 ? failedOnEntry(draft, counted) : [];
  const assurance = counted.length === 0 ? "claimed" : fixed.length > 0 ? "proven" : "guarded";
  return { assurance, ...(fixed.length > 0 && { fixed }), ...(selfJudged.length > 0 && { selfJudged }) };
}

/** Dependency folders are outside every snapshot, so an edit there would be a way to pass unseen. */
function requireSameDependencies(draft: MoveDraft, { dependencies, tree }: CheckReport): void {
  const { entryRun, entryTree, acceptedDependencies } = draft.cycle;
  const before = entryRun?.report.dependencies ?? dependencies;
  const changed = Object.keys({ ...before, ...dependencies }).filter((path) => {
    return (before[path] ?? EMPTY_TREE) !== (dependencies[path] ?? EMPTY_TREE);
  });
  if (changed.length === 0 || acceptedDependencies === digestOf(dependencies)) return;
  if (draft.ask("changes", { from: entryTree!, to: tree }).some(({ path }) => isManifest(path))) return;
  throw new DependenciesChanged(changed, digestOf(dependencies));
}

/** The checks that pass now and fail on the code from before the change, given the tests that were written since. */
function failedOnEntry(draft: MoveDraft, passing: readonly string[]): string[] {
  const { entryTree, entryRun } = draft.cycle;
  const { tree: present, checks, grants } = checksOnBaseline(draft);
  // A check that fails and then passes on the same files is flaky, or was mended outside them. That proves no change.
  if (present === entryTree) return [];

  const failingOn = (tree: TreeId): string[] => {
    const report = isRunOf(entryRun, { tree, checks, grants })
      ? entryRun.report
      : draft.ask("checks", { tree, checks, grants });
    return passing.filter((each) => report.checks.some(({ check, actual }) => check === each && actual === "failed"));
  };
  const question = { pins: withNewScripts(draft), entry: entryTree!, present };
  for (const which of ["added", "all"] as const) {
    const tree = draft.ask("withTests", { ...question, which });
    const failing = tree === present ? [] : failingOn(tree);
    if (failing.length > 0) return failing;
  }
  return [];
}

/** A script that a check runs and that was written since is a test too. Its mere absence on entry proves nothing. */
function withNewScripts(draft: MoveDraft): Pins {
  const pins = pinsInForce(draft)!;
  const changes = draft.ask("changes", { from: draft.cycle.entryTree!, to: draft.inherited.baseline.tree });
  const added = changes.filter(({ change }) => change === "added").map(({ path }) => `/${path}`);
  const scripts = checksInForce(draft).flatMap(scriptsOf);
  const written = scripts.filter((script) => added.some((path) => path.endsWith(`/${script}`)));
  return { ...pins, protect: [...pins.protect, ...written.map(scriptPattern)] };
}

export function requireAcceptance(draft: MoveDraft): void {
  if (draft.chain.checks.length === 0) return;
  const report = currentChecks(draft);
  const unmet = report.checks.filter(({ passed }) => !passed);
  if (unmet.length === 0) return;
  throw refuse(
    "acceptance-unmet",
    `The Chain cannot end as a success while its acceptance checks fail:\n${describeUnmet(unmet, report)}`,
    'Send the Report to gil next without chain_verdict and go on with Experiments, or with "chain_verdict: failure".',
  );
}

export function describeDependencies({ paths }: DependenciesChanged): string {
  return `Installed files in ${listPaths(paths)} changed during this Experiment, and no manifest or lock file did. ` +
    "The checks pass with the changed files, which no snapshot holds.";
}
