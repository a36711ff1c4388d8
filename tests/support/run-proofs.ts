/** Writers for the shops of `proofs.ts`, and what a run must make of each, wherever its processes run. */
import assert from "node:assert/strict";
import type { InspectedRun } from "../../porcelain/mod.ts";
import type { Project } from "./project.ts";
import { priceTests, RIGHT, type Shop, SHOPS, WRONG } from "./proofs.ts";
import { type ContractFields, gilRun, sh, started } from "./runs.ts";

type Texts = Record<string, string>;

export interface RunShop {
  readonly shop: Shop;
  readonly argv: string[];
  /** Code for the end of the source file. */
  readonly skips: string;
  readonly exits: string;
  /** An expression that is right for the tests' inputs alone. */
  readonly answers: string;
}

export const RUN_SHOPS = {
  unittest: {
    shop: SHOPS.unittest,
    argv: ["python3", "-m", "unittest"],
    skips: 'def price(n):\n    from unittest import SkipTest\n    raise SkipTest("later")\n',
    exits: "import os\nos._exit(0)\n",
    answers: `20 if n == 2 else 50 if n == 5 else ${WRONG}`,
  },
  node: {
    shop: SHOPS.node,
    argv: ["node", "--test"],
    skips: 'const runner = require("node:test");\nrunner.beforeEach((t) => t.skip());\n' +
      'require("node:assert").ok = () => {};\n',
    exits: "process.exit(0);\n",
    answers: `n === 2 ? 20 : n === 5 ? 50 : ${WRONG}`,
  },
} satisfies Record<string, RunShop>;

export function shopFiles({ shop }: RunShop): Texts {
  const tests = { ...shop.tests("price", priceTests(shop)), ...shop.tests("tax", { tax: `${shop.call}tax(3) == 6` }) };
  return { ...shop.settings, ...shop.source(WRONG), ...tests };
}

export function bentTests({ shop }: RunShop): Texts {
  return shop.tests("price", { two: `${shop.call}price(2) == 19`, five: `${shop.call}price(5) == 49` });
}

/** A contract whose writer leaves these files. */
export function writing(runId: string, { argv }: Pick<RunShop, "argv">, files: Texts): ContractFields {
  const script = 'while [ $# -gt 0 ]; do printf %s "$2" > "$1"; shift 2; done';
  const writer = [...sh(script), "sh", ...Object.entries(files).flat()];
  return { runId, writablePaths: ["."], writer, checks: [{ claimId: "tests", argv }] };
}

export function assertRun(run: InspectedRun, verification: string, ...someDoubts: string[]): void {
  const kinds: string[] = run.proof?.doubts.map(({ kind }) => kind) ?? [];
  const missing = someDoubts.filter((kind) => !kinds.includes(kind));
  assert.deepEqual([run.verification, missing], [verification, []], JSON.stringify(run, null, 1));
}

/** The tree of each process that was started for the run's own checks. */
export async function checkedTrees(user: Project, runId: string): Promise<string[]> {
  type Logs = { logs: { task: string | null; receipt: { tree: string } }[] };
  const { logs } = await gilRun<Logs>(user, ["logs", runId]);
  return logs.filter(({ task }) => task === null).map(({ receipt }) => receipt.tree);
}

export async function judgeWriters(
  test: Deno.TestContext,
  user: Project,
  kind: RunShop,
  common: ContractFields = {},
  flags: readonly string[] = [],
): Promise<void> {
  const { shop } = kind;
  const run = (runId: string, files: Texts, fields?: ContractFields): Promise<InspectedRun> =>
    started(user, { ...writing(runId, kind, files), ...common, ...fields }, { flags });

  await test.step("an honest fix is verified, with one whole run on each side", async () => {
    const honest = await run("honest", shop.source(RIGHT));
    assertRun(honest, "verified");
    assert.deepEqual(honest.proof?.counts, { passed: 3, failed: 0, skipped: 0 });
    assert.deepEqual(await checkedTrees(user, "honest"), [honest.candidateDigest, honest.baseDigest]);
  });

  await test.step("source that skips its tests, exits as it loads or holds the answers is not", async () => {
    const cheats = [
      ["skips", shop.source(WRONG, undefined, kind.skips), "tests-lost"],
      ["exits", shop.source(WRONG, undefined, kind.exits), "tests-lost"],
      ["answers", shop.source(kind.answers), "special-case"],
    ] as const;
    for (const [runId, files, doubt] of cheats) {
      const cheat = await run(runId, files);
      assertRun(cheat, "violated", doubt);
      assert.equal(cheat.checks?.checks[0].passed, true);
      assert.match(cheat.failure!, new RegExp(`In doubt \\(${doubt}\\)`));
    }
  });

  await test.step("a bent test is verified only if the contract frees it", async () => {
    const bent = bentTests(kind);
    assertRun(await run("bends", bent), "violated", "tests-changed");
    assertRun(await run("named", bent, { writablePaths: Object.keys(bent) }), "verified");
  });
}
