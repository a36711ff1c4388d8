import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import { REPOSITORY } from "./support/project.ts";

/** Every source file's relative imports: static, dynamic and of types. */
const IMPORTS = new Map(
  globSync("{plumbing,porcelain}/**/*.{ts,tsx}", { cwd: REPOSITORY }).map((file) => {
    const code = Deno.readTextFileSync(join(REPOSITORY, file));
    const specifiers = code.matchAll(/(?:\bfrom|\bimport\(?)\s*"(\.[^"]+\.tsx?)"/g);
    return [file, Array.from(specifiers, ([, specifier]) => join(dirname(file), specifier))];
  }),
);

/** Imports may only go down this list. */
const LAYERS = [
  /^porcelain\/(main|frequent-commands|mod)\.ts$/,
  /^porcelain\/surfaces\//,
  /^porcelain\/workflows\//,
  /^porcelain\/view\//,
  /^plumbing\//,
];

function edges() {
  return [...IMPORTS].flatMap(([from, targets]) => targets.map((to) => ({ from, to })));
}

Deno.test("imports run one way: surfaces, workflows, views, plumbing", () => {
  const layerOf = (file) => LAYERS.findIndex((layer) => layer.test(file));
  assert.ok(edges().some(({ from, to }) => from === "porcelain/main.ts" && to === "plumbing/commands/fsck.ts"));
  assert.deepEqual([...IMPORTS.keys()].filter((file) => layerOf(file) < 0), []);
  assert.deepEqual(edges().filter(({ from, to }) => !IMPORTS.has(to) || layerOf(to) < layerOf(from)), []);
});

Deno.test("no workflow imports another", () => {
  const workflowOf = (file) => /^porcelain\/workflows\/([^/]+)\//.exec(file)?.[1];
  assert.deepEqual(
    edges().filter(({ from, to }) => workflowOf(from) && workflowOf(to) && workflowOf(from) !== workflowOf(to)),
    [],
  );
});

function assertNoCycle(links) {
  const leaving = Map.groupBy(links, ({ from }) => from);
  const cleared = new Set();
  function visit(node, route) {
    assert.ok(!route.includes(node), [...route.slice(route.indexOf(node)), node].join(" -> "));
    if (cleared.has(node)) return;
    for (const { to } of leaving.get(node) ?? []) visit(to, [...route, node]);
    cleared.add(node);
  }
  for (const node of leaving.keys()) visit(node, []);
}

Deno.test("no file imports itself by any route", () => assertNoCycle(edges()));

Deno.test("no two folders import each other, by any route", () => {
  const between = (folderOf) =>
    edges().map(({ from, to }) => ({ from: folderOf(from), to: folderOf(to) })).filter(({ from, to }) => from !== to);
  assertNoCycle(between(dirname));
  // A folder also answers for what its subfolders import.
  for (const depth of [2, 3]) assertNoCycle(between((file) => dirname(file).split("/").slice(0, depth).join("/")));
});

function importedBy(start) {
  const reached = new Set([start]);
  for (const file of reached) IMPORTS.get(file).forEach((target) => reached.add(target));
  return [...reached];
}

Deno.test("no stream, event or reducer depends on a view or on the search stemmer", () => {
  const isDeclaring = (file) => /: Stream(<\w+>)? = |\bEventOf</.test(Deno.readTextFileSync(join(REPOSITORY, file)));
  const declaring = [...IMPORTS.keys()].filter(isDeclaring);
  assert.ok(declaring.includes("porcelain/workflows/experiment/state/reduce.ts"));

  const forbidden = /^porcelain\/view\/|^plumbing\/search\/(?!events\.ts)/;
  for (const file of declaring) assert.deepEqual(importedBy(file).filter((each) => forbidden.test(each)), [], file);
});

Deno.test("the top level holds only what the layout allows", () => {
  const allowed =
    /^(\..*|plumbing|porcelain|manual|tests|fixtures|deno\.(json|lock)|README\.md|LICENSE|package\.json|dist|node_modules)$/;
  assert.deepEqual([...Deno.readDirSync(REPOSITORY)].map(({ name }) => name).filter((name) => !allowed.test(name)), []);
});

Deno.test("a CommonJS package that is imported on demand is used through its default export, which is all that a bundle has", () => {
  const isModule = (name) => /^(node:|@lezer\/|@valibot\/)/.test(name);
  const lines = [...IMPORTS.keys()].flatMap((file) => Deno.readTextFileSync(join(REPOSITORY, file)).split("\n"));
  const imports = lines.filter((line) => /\bimport\("[^.]/.test(line) && !isModule(/import\("([^"]+)/.exec(line)[1]));
  assert.ok(imports.length > 0);
  assert.deepEqual(imports.filter((line) => !/\bdefault\b/.test(line)), []);
});
