import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { dirname, join } from "node:path";
import { removeAll } from "../../plumbing/base/files.ts";
import { encode } from "../../plumbing/base/text.ts";
import { recordSave } from "../../plumbing/restore/saves.ts";
import { putBytes, writeObjects } from "../../plumbing/store/object-writer.ts";
import { ensureStore } from "../../plumbing/store/store.ts";
import { editTree } from "../../plumbing/store/tree-edit.ts";
import { EMPTY_TREE } from "../../plumbing/store/tree.ts";
import * as library from "../../porcelain/mod.ts";
import { GIL, printRow, race, run } from "./measure.ts";
import { shadowGit } from "./peers.ts";
import { benchSnapshots } from "./snapshots.ts";

/** On inputs that gil was not tuned to, it should be no more than twice as slow or as large as git. */
const TARGETS = { first: 0.5, memory: 1, size: 0.5, later: 0.5 };
const MEGABYTE = 1_000_000;

function source(number, lines = 40) {
  const line = (index) =>
    `export const value${index} = compute(${(number * 7919 + index * 104729) % 99991}, ${number});\n`;
  return Array.from({ length: lines }, (_, index) => line(index)).join("");
}

function* times(count, fileAt) {
  for (let index = 0; index < count; index++) yield fileAt(index);
}

/** Each input's files as `[path, content]`. A path that comes again is added to. */
const TREES = {
  /** 200 packages with ignore rules and build output of their own, and 60,000 installed files. */
  *javascript() {
    yield [".gitignore", "node_modules/\n*.log\ncoverage/\n.env\n"];
    yield* times(200, (n) => [`packages/p${n}/.gitignore`, "dist/\n*.tsbuildinfo\n"]);
    yield* times(20_000, (n) => [`packages/p${n % 200}/src/part${n % 13}/m${n}.js`, source(n)]);
    yield* times(5000, (n) => [`packages/p${n % 200}/dist/m${n}.js`, source(n, 5)]);
    yield* times(60_000, (n) => [`node_modules/d${n % 1500}/lib/${n % 7}/m${n}.js`, source(n, 5)]);
  },
  wide: () => times(50_000, (n) => [`all/m${n}.js`, source(n, 10)]),
  /** 50 chains of 200 folders, with two files in each. */
  deep: () => times(20_000, (n) => [`chain${n % 50}/${"in/".repeat(Math.floor(n / 100))}m${n}.js`, source(n, 10)]),
  /** Three files of 500 MB, which compress to about half. */
  huge: () => times(1500, (n) => [`part${n % 3}.js`, randomBytes(MEGABYTE / 2).toString("hex")]),
  incompressible: () => times(2000, (n) => [`d${n % 40}/m${n}.js`, randomBytes(MEGABYTE / 4)]),
};

export const UNTUNED = [...Object.keys(TREES), "saves"];

export function plant(name, folder) {
  const made = new Set();
  for (const [path, content] of TREES[name]()) {
    const parent = dirname(join(folder, path));
    if (!made.has(parent)) Deno.mkdirSync(parent, { recursive: true });
    made.add(parent);
    const write = typeof content === "string" ? Deno.writeTextFileSync : Deno.writeFileSync;
    write(join(folder, path), content, { append: true });
  }
}

const FILES_IN_HISTORY = 50;
const nameAt = (n) => `m${n % FILES_IN_HISTORY}.js`;

/** What so many saves of one edit each would leave, in one transaction, because syncing each takes minutes. */
function recordHistory(folder, count) {
  using store = ensureStore({ folder, source: "library" });
  store.db.write(() => {
    for (let n = 0, tree = EMPTY_TREE; n < count; n++) {
      tree = writeObjects(store.db, (writer) => {
        const file = { kind: "file", mode: 0o644, id: putBytes(writer, encode(source(n))) };
        return editTree(store, tree, new Map([[nameAt(n), file]]), writer);
      });
      recordSave(store, tree, "manual", "saved on request");
    }
  });
}

/** A small project with this many saves, and as many commits in its shadow repository. */
async function withSaves(folder, count) {
  Deno.mkdirSync(folder);
  const write = (n) => Deno.writeTextFileSync(join(folder, nameAt(n)), source(n), { mode: 0o644 });
  for (let n = count - FILES_IN_HISTORY; n < count; n++) write(n);
  recordHistory(folder, count);
  assert.ok((await library.save(folder)).reused);

  const shadow = await shadowGit(folder, "git");
  await shadow.init();
  const branch = (await shadow.git("symbolic-ref", "HEAD")).trim();
  const commitOf = (n) =>
    `commit ${branch}\ncommitter bench <bench@example.com> ${n} +0000\ndata 0\n` +
    `M 644 inline ${nameAt(n)}\ndata ${source(n).length}\n${source(n)}\n`;
  const history = [...times(count, commitOf)].join("");
  await run(folder, [...shadow.prefix, "fast-import", "--quiet"], { stdin: history });
  await shadow.git("reset", "--quiet");

  let edits = count;
  const gil = (...args) => ({ work: () => run(folder, [GIL, ...args]) });
  const edited = (contender) => ({ ...contender, before: () => write(edits++) });
  return {
    status: [gil("status"), shadow.status],
    saves: [gil("saves"), () => shadow.git("log", "--stat", "--max-count=20")],
    save: [edited(gil("save")), edited({ work: shadow.commit })],
    undo: [edited(gil("undo")), edited({ work: shadow.restore })],
  };
}

async function benchManySaves(folder) {
  Deno.mkdirSync(folder);
  const [few, many] = [await withSaves(join(folder, "few"), 50), await withSaves(join(folder, "many"), 10_000)];
  for (const [command, [gil, git]] of Object.entries(many)) {
    const times = await race(9, { gil, git, peer: few[command][0] });
    printRow(`\`${command}\` after 10,000 saves`, times, "after 50", { atLeast: 1 / 1.3 });
    printRow(`\`${command}\` after 10,000 saves`, { gil: times.gil, peer: times.git }, "git");
  }
}

/** Makes one of `UNTUNED` in the scratch folder, times it, and removes it. */
export async function benchUntuned(name, scratch) {
  const folder = join(scratch, name);
  if (name === "saves") await benchManySaves(folder);
  else {
    plant(name, folder);
    await benchSnapshots(name, folder, {
      targets: TARGETS,
      ...(name === "huge" ? { rounds: 0, firstRounds: 0 } : { rounds: 5, firstRounds: 1 }),
      edited: "*.js",
    });
  }
  removeAll(folder);
}
