import assert from "node:assert/strict";
import { captured, DOCUMENTS, sampleAt, source } from "../support/manual.ts";
import { printedKeys } from "../support/printed-keys.ts";

/** What the Monitor's page folds away is null under `--json`. */
const FOLDED = /(^|\.)(items|detail|diff)\./;
const VALUES = printedKeys().map((keys) => keys.filter(({ path }) => !FOLDED.test(path.join("."))));

/** A row with an empty first cell goes on from the one above. */
const TOPICS = DOCUMENTS.map((file) => source(file).replace(/ \|\n\| +\|/g, ""));

function namesIn(text) {
  return captured(text, /`(\w+)`/g);
}

function isAnyNaming(texts, names) {
  return texts.some((text) => names.every((name) => text.includes(`\`${name}\``)));
}

Deno.test("one topic names all the keys of each value that a command prints", () => {
  const shapes = VALUES.map((keys) => keys.flatMap(({ path }) => (path.length === 1 ? path : [])));
  assert.ok(shapes.some((names) => names.includes("committedInVerify")));
  assert.deepEqual(shapes.filter((names) => !isAnyNaming(TOPICS, names)), []);
});

Deno.test("each nested key is named in a row or paragraph with a key that holds it", () => {
  const passages = TOPICS.flatMap((text) => text.split(/\n\n|\n(?=\| )/));
  const uses = Map.groupBy(VALUES.flat(), ({ declaration }) => declaration).values();
  const nested = uses.map((keys) => keys.map(({ path }) => path)).filter((paths) => paths.every((path) => path[1]));
  const unnamed = nested.filter((paths) => !paths.some((path) => isAnyNaming(passages, path.slice(-2))));
  assert.deepEqual(Array.from(unnamed, ([path]) => path.join(".")), []);
});

Deno.test("a table of keys lists only keys that are printed, under the key that holds them", () => {
  const paths = VALUES.flat().map(({ path }) => path);
  const tables = TOPICS.flatMap((text) => captured(text, /^\| (.*\| Keys +\|\n(?:\|.*\n)+)/gm));
  assert.ok(tables.length > 5);
  const unknown = tables.flatMap((table) => {
    return table.split("\n").slice(2, -1).flatMap((row) => {
      const [, holders, listed] = row.split("|").map(namesIn);
      const within = table.startsWith("Inside") ? paths.filter((path) => holders.includes(path.at(-2))) : paths;
      return listed.filter((name) => !within.some((path) => path.at(-1) === name)).map((name) => `${holders}: ${name}`);
    });
  });
  assert.deepEqual(unknown, []);
});

/** These hold keys that are data: the names of a Report's fields, and of folders. */
const MAPS = ["report", "dependencies"];

function pathsIn(value, around = []) {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, around));
  if (value === null || typeof value !== "object" || MAPS.includes(around.at(-1))) return [];
  return Object.entries(value).flatMap((
    [key, inner],
  ) => [[...around, key].join("."), ...pathsIn(inner, [...around, key])]);
}

const COMMAND_LINES = {
  "proposed": ["monitor"],
  "failed": ["revisit", "context", "story --all", "story X1", "monitor", "save", "saves", "undo save:1", "diff A1 A2"],
  "committed-run": [
    ...["run plan --contract ../contract.json", "run list", "run inspect greeting", "run logs greeting"],
    ...["run publish greeting --parent HEAD", "run apply greeting --execute", "monitor"],
  ],
};

for (const [setup, lines] of Object.entries(COMMAND_LINES)) {
  Deno.test(`commands print no key that their types do not declare (${setup})`, async () => {
    const declared = new Set(VALUES.flat().map(({ path }) => path.join(".")));
    using sample = await sampleAt(setup);
    for (const line of lines) {
      const printed = pathsIn(JSON.parse(await sample.sh(`gil ${line} --json`)));
      assert.deepEqual([...new Set(printed).difference(declared)], [], line);
    }
  });
}
