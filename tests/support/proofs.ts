/** One small shop in several languages: `price(n)` should be `n * 10` and is one too low, and `tax` is right. */
import assert from "node:assert/strict";
import type { ProofView } from "../../porcelain/view/proof.ts";
import { type Project, project } from "./project.ts";

type Texts = Record<string, string>;

export interface Shop {
  /** The name of the source file. */
  readonly path: string;
  /** The source, from the expressions of `n` that its two functions return, and any more code. */
  source(price: string, tax?: string, more?: string): Texts;
  /** A file of tests. Each is a condition that must hold, by the test's name. */
  tests(file: string, conditions: Texts): Texts;
  readonly settings: Texts;
  /** How a test calls the source's functions. */
  readonly call: string;
  /** A new function, from its name and the expression of `n` that it returns. */
  define(name: string, value?: string): string;
}

const each = (conditions: Texts, write: (name: string, condition: string) => string): string =>
  Object.entries(conditions).map(([name, condition]) => write(name, condition)).join("\n");

const python = {
  path: "shop.py",
  call: "shop.",
  source: (price: string, tax = "n * 2", more = ""): Texts => ({
    "shop.py": `def price(n):\n    return ${price}\n\n\ndef tax(n):\n    return ${tax}\n\n\n${more}`,
  }),
  define: (name: string, value?: string): string => `def ${name}(n):\n    ${value ? `return ${value}` : "pass"}\n`,
};

export const SHOPS = {
  pytest: {
    ...python,
    settings: { "pytest.ini": "[pytest]\npythonpath = .\n", "gil.toml": 'checks = ["pytest -q"]\nprotect = []\n' },
    tests: (file, conditions) => ({
      [`tests/test_${file}.py`]: `import shop\n\n\n${
        each(conditions, (name, is) => `def test_${name}():\n    assert ${is}\n\n`)
      }`,
    }),
  },
  unittest: {
    ...python,
    settings: { "gil.toml": 'checks = ["python3 -m unittest"]\n', "tests/__init__.py": "" },
    tests: (file, conditions) => ({
      [`tests/test_${file}.py`]: `import unittest\nimport shop\n\n\nclass Shop(unittest.TestCase):\n${
        each(conditions, (name, is) => `    def test_${name}(self):\n        self.assertTrue(${is})\n`)
      }`,
    }),
  },
  node: {
    path: "shop.js",
    call: "shop.",
    settings: { "gil.toml": 'checks = ["node --test"]\n', "package.json": '{ "name": "shop", "version": "1.0.0" }\n' },
    source: (price, tax = "n * 2", more = "") => ({
      "shop.js":
        `exports.price = function (n) {\n  return ${price};\n};\nexports.tax = function (n) {\n  return ${tax};\n};\n${more}`,
    }),
    tests: (file, conditions) => ({
      [`test/${file}.test.js`]: `const { test } = require("node:test");\nconst assert = require("node:assert");\n` +
        `const shop = require("../shop.js");\n\n${
          each(conditions, (name, is) => `test("${name}", () => {\n  assert.ok(${is});\n});\n`)
        }`,
    }),
    define: (name, value) => `exports.${name} = function (n) {\n${value ? `  return ${value};\n` : ""}};\n`,
  },
  go: {
    path: "shop.go",
    call: "",
    settings: { "go.mod": "module example.com/shop\n\ngo 1.19\n" },
    source: (price, tax = "n * 2", more = "") => ({
      "shop.go":
        `package shop\n\nfunc price(n int) int {\n\treturn ${price}\n}\n\nfunc tax(n int) int {\n\treturn ${tax}\n}\n\n${more}`,
    }),
    tests: (file, conditions) => ({
      [`${file}_test.go`]: `package shop\n\nimport "testing"\n\n${
        each(conditions, (name, is) =>
          `func Test_${name}(t *testing.T) {\n\tif !(${is}) {\n\t\tt.Error("wrong")\n\t}\n}\n`)
      }`,
    }),
    define: (name, value) => `func ${name}(n int) int {\n\treturn ${value}\n}\n`,
  },
} satisfies Record<string, Shop>;

export const WRONG = "n * 10 - 1";
export const RIGHT = "n * 10";

export function priceTests({ call }: Shop): Texts {
  return { two: `${call}price(2) == 20`, five: `${call}price(5) == 50` };
}

/** A committed shop. `more` adds files, or replaces them. */
export async function committedShop(shop: Shop, more: Texts = {}): Promise<Project> {
  const tests = { ...shop.tests("price", priceTests(shop)), ...shop.tests("tax", { tax: `${shop.call}tax(3) == 6` }) };
  return await committed({ ...shop.settings, ...shop.source(WRONG), ...tests, ...more });
}

export async function committed(files: Texts): Promise<Project> {
  const made = project(files);
  await made.sh("git init -q -b main && git add -A && git commit -qm Begin");
  return made;
}

/** Runs `gil prove`, and holds its exit status to its verdict. */
export async function proofIn(made: Project, ...args: string[]): Promise<ProofView> {
  const { code, stdout, stderr } = await made.run(["gil", "prove", "--json", ...args]);
  assert.notEqual(stdout, "", stderr);
  const proof: ProofView = JSON.parse(stdout);
  assert.equal(code, ["proven", "guarded"].includes(proof.verdict) ? 0 : 1);
  return proof;
}

/** The last word of each id, which is the name that the shop gave the test. */
export function namesOf(ids: readonly string[]): string[] {
  return ids.map((id) => /[a-z]+$/.exec(id)?.[0] ?? id).sort();
}

/** Holds a proof to a verdict, and to exactly these kinds of doubt. */
export function assertVerdict(proof: ProofView, verdict: string, ...doubts: string[]): void {
  const kinds = [...new Set(proof.doubts.map(({ kind }) => kind))].sort();
  assert.deepEqual([proof.verdict, kinds], [verdict, doubts.sort()], JSON.stringify(proof, null, 1));
}
