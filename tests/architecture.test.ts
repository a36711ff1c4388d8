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
  /^porcelain\/(main|mod)\.ts$/,
  /^porcelain\/(surfaces\/|streams\.ts$)/,
  /^porcelain\/workflows\//,
  /^porcelain\/(approval|view)\//,
  /^plumbing\//,
];

function edges() {
  return [...IMPORTS].flatMap(([from, targets]) => targets.map((to) => ({ from, to })));
}

Deno.test("imports run one way: surfaces, workflows, approval and view, plumbing", () => {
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

Deno.test("no file imports itself by any route", () => {
  const cleared = new Set();
  function visit(file, route) {
    assert.ok(!route.includes(file), [...route.slice(route.indexOf(file)), file].join(" -> "));
    if (cleared.has(file)) return;
    for (const target of IMPORTS.get(file)) visit(target, [...route, file]);
    cleared.add(file);
  }
  for (const file of IMPORTS.keys()) visit(file, []);
});

Deno.test("the top level holds only what the layout allows", () => {
  const allowed =
    /^(\..*|plumbing|porcelain|manual|tests|fixtures|deno\.(json|lock)|README\.md|LICENSE|package\.json|dist|node_modules)$/;
  assert.deepEqual([...Deno.readDirSync(REPOSITORY)].map(({ name }) => name).filter((name) => !allowed.test(name)), []);
});
