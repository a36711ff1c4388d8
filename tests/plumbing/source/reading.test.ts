import assert from "node:assert/strict";
import { hasAssertions } from "../../../plumbing/source/assertions.ts";
import { isCode } from "../../../plumbing/source/files.ts";
import { findTest } from "../../../plumbing/source/find-test.ts";
import { splitRustTests } from "../../../plumbing/source/rust-tests.ts";
import { isSameCode } from "../../../plumbing/source/tokens.ts";

/** The cases for which `question` does not give `expected`. */
async function exceptions(cases, expected, question) {
  const answers = await Promise.all(cases.map((each) => question(...each)));
  return cases.filter((_, index) => answers[index] !== expected);
}

Deno.test("code is known by its extension, parsed or not", () => {
  const paths = ["a.py", "src/a.tsx", "a.rb", "A.kt", "a.R", "a.json", "a.md", "go", "a.py/data"];
  assert.deepEqual(paths.filter(isCode), paths.slice(0, 5));
});

Deno.test("comments, docstrings and layout are not code", async () => {
  const same = (path, before, after) => isSameCode({ path, before, after });
  assert.deepEqual(
    await exceptions(
      [
        [
          "a.py",
          "def f(a):\n  return g(a, 'x')\n",
          '\uFEFF# c\r\ndef f(a):\r\n    """Doc."""\r\n    return g(\r\n a,\r\n "x",\r\n)  # d\r\n',
        ],
        ["a.py", "", "# only a comment\n"],
        ["a.ts", "const a: T = f(1)\n", "/** Doc. */\nconst a: T =\n  f(1); // c\n"],
        ["a.go", "package a\nfunc f() { g(); h() }", "package a\n// f is.\nfunc f() {\n\tg()\n\th()\n}\n"],
        ["a.rs", "fn f() { m!(1, 2) }", "/// Doc.\nfn f() {\n    m!(1, /* c */ 2)\n}"],
        ["A.java", "class A { int a = 1; }", "/** Doc. */ class A {\n  int a=1;\n}"],
        ["a.c", "int f() { return 1; }", "/* c */\nint f()\n{\n  return 1; // d\n}"],
        ["a.sh", "if a; then b 'c'; fi", "# c\nif a\nthen\n  b   'c' # d\nfi\n"],
      ],
      true,
      same,
    ),
    [],
  );
  assert.deepEqual(
    await exceptions(
      [
        ["a.py", "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n"],
        ["a.py", "a = '# b'", "a = '# c'"],
        ["a.py", "a = f'{b} c'", "a = f'{b}  c'"],
        ["a.py", "a = (1,)", "a = (1)"],
        ["a.js", "function f() { return 1 }", "function f() { return\n1 }"],
        ["a.js", "a = `${b} c`", "a = `${b}c`"],
        ["a.js", "a()", "'use strict'\na()"],
        ["a.js", "for (;a;) b()", "for (a;;) b()"],
        ["a.go", "package a", "//go:build ignore\npackage a"],
        ["a.rs", "fn f() { g() }", "fn f() { g(); }"],
        ["a.c", "int a = b->c;", "int a = b.c;"],
        ["a.sh", "a b", "a\nb"],
        ["a.sh", 'echo "$a #b"', 'echo "$a #c"'],
        ["a.sh", "cat <<E\n# a\nE\n", "cat <<E\n# b\nE\n"],
        ["a.sh", "a > b", "a >> b"],
        ["a.rb", "a", "a # b"],
        ["a.py", undefined, ""],
      ],
      false,
      same,
    ),
    [],
  );
});

Deno.test("a test is found by the names that its runner gave", async () => {
  const files = {
    "t.py": "class A:\n  def test_x(self): a()\nclass B:\n  @mark\n  def test_x(self): b()\n",
    "t.js": "describe('a', () => {\n it('x', () => a());\n});\ndescribe('b', () => {\n it('x', () => b());\n" +
      " it.each(c)('adds %i', (n) => c(n));\n for (const n of d) it(n, () => d());\n});\nDeno.test({ name: 'o', fn() { o() } });",
    "t.go": 'package a\nfunc TestA(t *T) {\n t.Run("sub case", func(t *T) { a() })\n t.Run(c.name, f)\n}',
    "t.rs": "fn works() {}\nmod tests {\n #[test]\n fn works() { a() }\n}",
    "T.java": 'class FooTest {\n @Test void bar(int n) { a(); }\n @DisplayName("a b") void c() {}\n}',
    "t.cc": 'TEST(A, x) { a(); }\nTEST(B, x) { b(); }\nTEST_CASE("c d", "[e]") { c(); }',
    "t.sh": "a=1\ntest_x() { a; }",
  };
  const cases = [
    ["t.py", ["B", "test_x[a.b-c]"], 5],
    ["t.py", ["A", "test_x"], 2],
    ["t.py", ["A", "test_gone"], undefined],
    ["t.js", ["b", "x"], 5],
    ["t.js", ["b", "adds 3"], 6],
    ["t.js", ["b", "computed"], 4],
    ["t.js", ["a", "gone"], undefined],
    ["t.js", ["o"], 9],
    ["t.go", ["TestA", "sub_case#01"], 3],
    ["t.go", ["TestA", "row"], 2],
    ["t.rs", ["tests", "works"], 4],
    ["T.java", ["com.x.FooTest", "bar(int)[1]"], 2],
    ["T.java", ["com.x.FooTest", "a b"], 3],
    ["t.cc", ["B.x"], 2],
    ["t.cc", ["c d"], 3],
    ["t.sh", ["test_x"], 2],
  ];
  for (const [path, title, line] of cases) {
    assert.equal((await findTest({ path, text: files[path] }, title))?.line, line, `${path} ${title}`);
  }
});

Deno.test("a renamed test has the same tokens, and a different test does not", async () => {
  const text =
    "def one():\n  assert f(2) == 20\ndef two():\n  'Doc.'\n  assert f( 2 )==20 # c\ndef three():\n  g('a').h()\n";
  const [one, two, three] = await Promise.all(
    ["one", "two", "three"].map((name) => findTest({ path: "t.py", text }, [name])),
  );
  assert.deepEqual(one.tokens, two.tokens);
  assert.notDeepEqual(one.tokens, three.tokens);
});

Deno.test("a script that tests something is told from the program itself", async () => {
  const tests = (path, text) => hasAssertions({ path, text });
  assert.deepEqual(
    await exceptions(
      [
        ["a.py", "assert f(1) == 2"],
        ["a.py", "import os, unittest"],
        ["a.py", "if f(1) != 2:\n  sys.exit(1)"],
        ["a.py", "sys.exit(0 if f(1) == 2 else 1)"],
        ["a.js", "const { equal } = require('node:assert')"],
        ["a.js", "if (f(1) !== 2) throw new Error('wrong')"],
        ["a.js", "expect(f(1)).toBe(2)"],
        ["a.c", "int main() { if (f(1) != 2) return 1; return 0; }"],
        ["a.sh", '[ "$(./add 2 3)" = 5 ]'],
        ["a.sh", "out=$(./add 2 3)\n[[ $out == 5 ]] || { echo no; exit 1; }"],
        ["a.sh", 'if [ "$(./add 2 3)" -ne 5 ]; then exit 1; fi'],
        ["a.sh", "./add 2 3 | diff - expected"],
        ["check", "#!/bin/sh\n./add 2 3 | grep -q 5"],
        ["a.rb", "puts 1"],
      ],
      true,
      tests,
    ),
    [],
  );
  assert.deepEqual(
    await exceptions(
      [
        ["a.py", "# assert\nprint('assert 1 == 2')"],
        ["a.py", "if __name__ == '__main__':\n  sys.exit(main())"],
        ["a.py", "if len(sys.argv) != 2:\n  sys.exit(2)"],
        ["a.py", "def f(n):\n  if n == 0: raise ValueError('zero')"],
        ["a.js", "if (a === 1) console.log(a)"],
        ["a.sh", "[ $# -eq 2 ] || exit 2\necho $(($1 + $2))"],
        ["a.sh", 'if [ "$a" = b ]; then echo diff; fi\ngrep a b'],
      ],
      false,
      tests,
    ),
    [],
  );
});

Deno.test("Rust's inline tests are split from the code", async () => {
  const tests = [
    "/// Doc.\n#[cfg(all(unix, test))]\nmod t { fn a() { '}'; } }",
    "#[cfg(test)]\nuse a::{b, c};",
    "#[tokio::test]\nasync fn b() {}",
  ];
  const code = 'const A: &str = "#[test] fn a() {}";\n#[cfg(not(test))]\nfn f() {}\n';
  assert.deepEqual(await splitRustTests(code + tests.join("\n")), { code: `${code}\n\n`, tests });
});
