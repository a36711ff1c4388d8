import assert from "node:assert/strict";
import * as fc from "fast-check";
import { search } from "../../../porcelain/mod.ts";
import { project } from "../../support/project.ts";
import { seededRuns } from "../../support/sampling.ts";
import { places } from "../../support/search.ts";

Deno.test("a name is found from its parts and its parts from the name, in any case and style", async () => {
  using user = project({
    "a.js": "// Dates.\nexport function parseDate(text) {}\n",
    "b.py": "def load_http_config():\n",
    "c.js": "new XMLHttpRequest()\n",
    "d.txt": "We parse nothing.\n\n\n\n\n\nThe date is unknown.\n",
    "e.css": "a { background-color: red }\n",
  });
  const expected = {
    "a.js:2": ["parse date", "parseDate", "PARSE_DATE", "parsedate", "parse-date", "How are the dates parsed?"],
    "b.py:1": ["loadHTTPConfig", "http config", "loading configs"],
    "c.js:1": ["xmlhttprequest", "xml http request", "request"],
    "e.css:1": ["backgroundColor"],
  };
  for (const [place, queries] of Object.entries(expected)) {
    for (const words of queries) assert.equal((await places(user, words))[0], place, words);
  }
  assert.deepEqual(await places(user, "arse"), []);
  assert.deepEqual(await places(user, "where is the zebra"), []);
});

Deno.test("Korean is found whichever particle the text or the query has", async () => {
  using user = project({
    "when.md": "날짜는 여기에서 변환합니다.\n",
    "value.md": "값이 없으면 멈춥니다.\n",
    "path.md": "설정파일의 경로를 찾습니다.\n",
    "mac.md": "저장소에서 읽는다.\n".normalize("NFD"),
    "code.md": "parseDate를 부릅니다.\n",
    "other.md": "진짜를 확인합니다.\n",
  });
  const expected = {
    "when.md:1": ["날짜", "날짜를", "날짜들에서는", "변환하는", "변환합니다", "날짜".normalize("NFD")],
    "value.md:1": ["값", "값을", "값이"],
    "path.md:1": ["경로", "경로가", "파일을", "설정 파일"],
    "mac.md:1": ["저장소", "저장소는"],
    "code.md:1": ["parse date", "parseDate는", "parseDate에서는"],
  };
  for (const [place, queries] of Object.entries(expected)) {
    for (const words of queries) assert.deepEqual(await places(user, words), [place], words);
  }
});

Deno.test("accents, other alphabets and unspaced scripts are found", async () => {
  using user = project({
    "de": "Die STRASSE zum Café\n",
    "ru": "«Привет», мир\n",
    "zh": "解析日期的函数\n",
    "el": "ΟΔΟΣ\n",
  });
  const expected = {
    "straße": "de",
    "cafe": "de",
    "CAFÉ": "de",
    "привет": "ru",
    "日期": "zh",
    "数": "zh",
    "οδός": "el",
  };
  for (const [words, path] of Object.entries(expected)) {
    assert.deepEqual(await places(user, words), [`${path}:1`], words);
  }
});

Deno.test("a byte-order mark and CRLF change no passage", async () => {
  const text = "first needle\nsecond\n\nfourth\n";
  using clean = project({ "a.txt": text });
  using windows = project({ "a.txt": `\ufeff${text.replaceAll("\n", "\r\n")}` });
  const passages = async ({ root }) => (await search(root, "first")).hits.map(({ version: _, ...passage }) => passage);
  assert.equal((await passages(clean))[0].text, "first needle\nsecond");
  assert.deepEqual(await passages(windows), await passages(clean));
});

Deno.test("line numbers hold deep in a long file, and a long line is shown in part", async () => {
  const lines = Array.from(
    { length: 160_000 },
    (_, index) => (index === 157_776 ? "the needle" : `줄 number ${index}`),
  );
  const filler = "var x=1;".repeat(9000);
  using user = project({ "long.txt": lines.join("\n"), "min.js": `\n${filler}thimble();${filler}` });

  const [needle] = (await search(user.root, "needle")).hits;
  assert.deepEqual([needle.line, needle.text], [157_777, lines.slice(157_774, 157_779).join("\n")]);
  const [thimble] = (await search(user.root, "thimble")).hits;
  assert.equal(thimble.line, 2);
  assert.ok(
    thimble.text.length <= 401 && thimble.text.includes("thimble") && user.read("min.js").includes(thimble.text),
  );
});

Deno.test("a definition, a rare word and a file's name rank first", async () => {
  const callers = Array.from({ length: 60 }, (_, index) => [`use${index}.js`, `  const x${index} = sumRows(rows);\n`]);
  using user = project({
    ...Object.fromEntries(callers),
    "z.js": "function sumRows(rows) {\n  return total;\n}\n",
    "zebra.txt": "An animal.\n",
  });
  assert.equal((await places(user, "sumRows", { limit: 40 }))[0], "z.js:1");
  assert.equal((await places(user, "const total"))[0], "z.js:2");
  assert.deepEqual(await places(user, "zebra"), ["zebra.txt:1"]);
  assert.equal((await places(user, "const", { limit: 1000 })).length, 60);
});

Deno.test("any query is text", async () => {
  using user = project({ "a.txt": "near\n", "b.txt": "not\n", "c.txt": "tokens\n" });
  assert.deepEqual(await places(user, 'NEAR("x" y*, 2'), ["a.txt:1"]);
  assert.deepEqual(await places(user, "NOT"), ["b.txt:1"]);
  assert.deepEqual(await places(user, "tokens:'; --\0^"), ["c.txt:1"]);

  const isAnswered = (words) => search(user.root, words).then(() => true, ({ code }) => code === "bad-query");
  const queries = fc.oneof(fc.string(), fc.string({ unit: "binary" }), fc.string({ unit: "grapheme" }));
  await fc.assert(fc.asyncProperty(queries, isAnswered), seededRuns(60));
});

Deno.test("a file's name finds that file before those that mention it", async () => {
  using user = project({
    "src/store.js": "export const rows = [];\n",
    "main.js": 'import "./src/store.js"; // store.js\n',
  });
  for (const words of ["store.js", "src/Store.js"]) assert.equal((await places(user, words))[0], "src/store.js:1");
});
