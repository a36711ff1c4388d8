import * as fc from "fast-check";
import ignore from "ignore";
import assert from "node:assert/strict";
import { anchoredPatterns, matcherFor } from "../../../plumbing/ignore/patterns.ts";
import { forAll } from "../../support/sampling.ts";

const PIECES = [
  "a",
  "b",
  "ab",
  ".",
  "/",
  "*",
  "**",
  "?",
  "[ab]",
  "[!a]",
  "[",
  "]",
  "\\",
  "!",
  " ",
  "\r",
  "[[:alpha:]]",
];
const NAMES = ["a", "b", "ab", "ba", "a.b", ".a", "aab", "a ", " ", "[", "]", "[ab]", "!a", "*", "\\", "a\r"];
const PATHS = [...NAMES, ...["a", "b", "ab", "a/b"].flatMap((folder) => NAMES.map((name) => `${folder}/${name}`))];

const line = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(""));
const file = fc.tuple(fc.constantFrom("", "", "a"), fc.array(line, { minLength: 1, maxLength: 2 }));

Deno.test("the prefilter changes no verdict of the pattern library", () =>
  forAll(1500, fc.array(file, { minLength: 1, maxLength: 2 }), async (files) => {
    const patterns = files.map(([folder, lines]) => anchoredPatterns(folder, lines.join("\n")));
    const library = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns.flat());
    const matcher = await matcherFor(patterns);
    for (const path of PATHS) {
      for (const isFolder of [false, true]) {
        const { ignored, unignored } = library.test(isFolder ? `${path}/` : path);
        assert.equal(matcher(path, isFolder), ignored ? "ignored" : unignored ? "included" : undefined, path);
      }
    }
  }));
