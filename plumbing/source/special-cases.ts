/** Finds new code that may pass the tests without being right. Each finding is for a person to look at. */
import { copiedInputs } from "./copied-inputs.ts";
import { examplesOf } from "./examples.ts";
import { baseName, type FileChange, type SourceFile } from "./files.ts";
import type { Finding, Suspect } from "./findings.ts";
import { hardCodedAnswers } from "./hard-coded.ts";
import { importedBy } from "./imports.ts";
import { type ChangedFile, productNodes, readChanges } from "./new-code.ts";
import { parse } from "./parse.ts";
import { tampering } from "./tampering.ts";
import { detectsTests, testFileFinder } from "./test-detection.ts";
import { testLeaks } from "./test-leaks.ts";
import type { Syntax } from "./tree.ts";

export type { Finding } from "./findings.ts";

export interface ChangeUnderTest {
  readonly source: readonly FileChange[];
  /** Test files, their helpers and set-up files. */
  readonly changedTests: readonly FileChange[];
  /** The tests that pass now and did not before, and their data files. */
  readonly tests: readonly SourceFile[];
}

/** The words of a module's name or path, without the extension. */
function stemsOf(module: string): string[] {
  return module.replace(/\.([cm]?[jt]sx?|py|sh|bash)"?$/, "").split(/[./]/);
}

/** Those in new code, if the file has more of their kind than before. Editing a line that was suspect already adds none. */
function newSuspects({ syntax, old, isNew }: ChangedFile, suspectsIn: (syntax: Syntax) => Suspect[]): Suspect[] {
  const present = Map.groupBy(suspectsIn(syntax), ({ message }) => message);
  const earlier = Map.groupBy(old && present.size > 0 ? suspectsIn(old) : [], ({ message }) => message);
  const grown = [...present].filter(([message, { length }]) => length > (earlier.get(message)?.length ?? 0));
  return grown.flatMap(([, suspects]) => suspects.filter(({ node }) => isNew(node)));
}

/** One for each line and rule, in the order of the file. */
function findingsOf({ path, lineAt }: Syntax, suspects: readonly Suspect[]): Finding[] {
  const findings = suspects.map(({ node, rule, message }) => ({ path, line: lineAt(node.from), rule, message }));
  const distinct = Map.groupBy(findings, ({ line, rule }) => `${line} ${rule}`);
  return Array.from(distinct.values(), ([first]) => first).sort((first, second) => first.line - second.line);
}

export async function specialCases({ source, changedTests, tests }: ChangeUnderTest): Promise<Finding[]> {
  const sourcePaths = new Set(source.map(({ path }) => path));
  const examples = await examplesOf(tests, sourcePaths);
  const parsedTests = (await Promise.all(tests.map(parse))).filter((syntax) => syntax !== undefined);
  const loaded = new Set(parsedTests.flatMap(({ nodes }) => nodes.flatMap(importedBy)).flatMap(stemsOf));
  const testWords = new Set(parsedTests.flatMap(({ nodes }) => {
    return nodes.filter(({ kind }) => kind === "name" || kind === "string").map(({ text }) =>
      text.replace(/^["']|["']$/g, "")
    );
  }));
  const usesTestFile = testFileFinder(tests.filter(({ path }) => !sourcePaths.has(path)));

  function suspectsIn(syntax: Syntax): Suspect[] {
    const isLoaded = loaded.has(stemsOf(baseName(syntax.path))[0]);
    return productNodes(syntax).flatMap((node) => [
      ...detectsTests(node, (word) => testWords.has(word) && !parsedTests.some(({ path }) => path === syntax.path)),
      ...usesTestFile(node),
      ...tampering(node, syntax, isLoaded),
    ]);
  }

  const inSource = (await readChanges(source)).flatMap((file) => {
    const answers = hardCodedAnswers(file, examples);
    const inputs = answers.length === 0 ? copiedInputs(file, examples) : [];
    return findingsOf(file.syntax, [...answers, ...inputs, ...newSuspects(file, suspectsIn)]);
  });
  const inTests = (await readChanges(changedTests)).flatMap((file) =>
    findingsOf(file.syntax, testLeaks(file, parsedTests))
  );
  return [...inSource, ...inTests];
}
