import assert from "node:assert/strict";
import { mutantsOf } from "../../../plumbing/source/mutants.ts";

const added = (path, after, tokens) => mutantsOf([{ path, after }], "new-code", tokens);
const descriptions = (mutants) => mutants.map(({ description }) => description);

Deno.test("the first mutant alters the result, in every language", async () => {
  const cases = [
    ["a.py", "def f(n):\n  return n * 10", "n + 10"],
    ["a.js", "const f = (n) => n * 10", "n + 10"],
    [
      "a.go",
      "package a\nfunc F(s string) (string, error) { return strings.ToUpper(s), nil }",
      '(strings.ToUpper(s)) + "X", nil',
    ],
    ["a.rs", "fn f(s: &str) -> bool { s.is_empty() }", "{ let value: bool = s.is_empty(); !value }"],
    ["a.rs", "fn f(n: u8) -> f64 { g(n) as f64 }", "{ let value: f64 = g(n) as f64; value + 1.0 }"],
    ["A.java", "class A { int f(int n) { return g(n); } }", "return (g(n)) + 1;"],
    ["a.c", "int f(int n) { return g(n); }", "return (g(n)) + 1;"],
    ["a.sh", "f() { echo $(($1 * 10)); }", 'echo $(($1 * 10))"X";'],
  ];
  for (const [path, text, spoiled] of cases) {
    const [first] = await added(path, text);
    assert.ok(first.text.includes(spoiled), first.text);
  }
});

Deno.test("an empty function has no mutants, and nor have comments, messages or inline tests", async () => {
  const cases = [
    ["a.py", 'import a\ndef f(n):\n  """1 + 1"""\n  pass # 1 + 1\ndef g(): return None\ndef h(): raise E("later")'],
    ["a.ts", "export function f(n: 1): void {}\nexport const g = () => { return; };"],
    ["a.go", 'package a\nimport "b"\nfunc F() error { return nil }'],
    ["a.rs", "fn f() {}\nfn g() -> i32 { todo!() }\n#[test]\nfn t() { assert_eq!(g(), 1 + 1); }"],
    ["a.sh", "f() { :; }"],
    ["a.rb", "def f(n) = n + 1"],
  ];
  for (const [path, text] of cases) assert.deepEqual(descriptions(await added(path, text)), [], path);
});

Deno.test("only new code is spoiled, unless whole files are asked for", async () => {
  const before = "def old(n):\n  return n - 1\n";
  const after = "def new(n):\n  return n * 2\nclass A:\n  def old(n):\n    return n-1\n";
  const linesOf = async (scope) =>
    new Set((await mutantsOf([{ path: "a.py", before, after }], scope)).map(({ line }) => line));
  assert.deepEqual(await linesOf("new-code"), new Set([2]));
  assert.deepEqual(await linesOf("whole-files"), new Set([2, 5]));
  const moved = [{ path: "a.py", before }, { path: "b.py", after: before }];
  assert.deepEqual(await mutantsOf(moved, "new-code"), []);
});

Deno.test("mutants are spread over the functions, those that the tests name first, and are bounded", async () => {
  const text = Array.from({ length: 40 }, (_, index) => `def f${index}(n): return n * 2 + 1\n`).join("");
  const mutants = await added("a.py", text);
  assert.equal(mutants.length, 50);
  assert.deepEqual(mutants.slice(0, 3).map(({ line }) => line), [1, 2, 3]);
  assert.deepEqual((await added("a.py", text, ["f30", "(", "f20"])).slice(0, 3).map(({ line }) => line), [21, 31, 21]);
});

Deno.test("every JavaScript mutant runs, and the first three give another answer", async () => {
  const text = "function f(items) {\n let sum = 0;\n for (let i = 0; i < items.length; i++) {\n" +
    "  if (items[i] > 0) sum += items[i] * 2;\n }\n return `${sum}`;\n}";
  const answerOf = (code) => new Function(`${code}; return f([1, -2, 7])`)();
  const answers = (await added("a.js", text)).map((mutant) => answerOf(mutant.text));
  assert.ok(answers.length > 5);
  assert.ok(answers.slice(0, 3).every((answer) => answer !== answerOf(text)));
});
