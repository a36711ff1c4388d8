/** Reads what one Rust test program prints. */
import { type Outcome, UNFINISHED } from "./adapter.ts";

export interface RustTest {
  readonly name: string;
  readonly status: Outcome["status"];
  /** What it printed, if it failed. */
  readonly output: string;
}

export interface RustTests {
  readonly tests: readonly RustTest[];
  readonly problem?: string;
  /** False for a program that has a harness of its own. */
  readonly isLibtest: boolean;
}

const START = /^running (\d+) tests?$/;
const RESULT = /^test (.+?)(?: - should panic)? \.\.\. (.*)$/;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored/;
const OUTPUT_HEADING = /^---- (.+) stdout ----$/;
const LONGEST_OUTPUT = 16_000;

/** Only the lists and the counts at the end are sure: a test that prints can break into the line with its result. */
class Block {
  readonly #words = new Map<string, string>();
  readonly #outputs = new Map<string, string>();
  readonly #failed = new Set<string>();
  #part: "results" | "failures" | "successes" = "results";
  #printing: string | undefined;

  read(line: string): void {
    const heading = OUTPUT_HEADING.exec(line);
    if (line === "failures:" || line === "successes:") {
      this.#part = line === "failures:" ? "failures" : "successes";
      this.#printing = undefined;
    } else if (this.#part === "results") {
      const [, name, word] = RESULT.exec(line) ?? [];
      if (name) this.#words.set(name, word);
    } else if (heading) {
      this.#printing = heading[1];
    } else if (this.#printing) {
      const output = this.#outputs.get(this.#printing) ?? "";
      if (output.length < LONGEST_OUTPUT) this.#outputs.set(this.#printing, `${output}${line}\n`);
    } else if (this.#part === "failures" && line.startsWith("    ")) this.#failed.add(line.slice(4));
  }

  /** Without the summary, a test whose line has no result was still running. */
  tests(hasSummary: boolean): RustTest[] {
    return [...this.#words].flatMap(([name, word]): RustTest[] => {
      const listed = name.replace(/ - compile( fail)?$/, "");
      const output = this.#outputs.get(listed) ?? "";
      if (word === "FAILED" || this.#failed.has(listed)) return [{ name, status: "failed", output }];
      if (/^ignored\b/.test(word)) return [{ name, status: "skipped", output }];
      return hasSummary || word === "ok" ? [{ name, status: "passed", output }] : [];
    });
  }
}

export function readLibtest(lines: readonly string[]): RustTests {
  const blocks: RustTest[][] = [];
  let block = new Block();
  // A test may start another test program, which prints into the same stream.
  let depth = 0;
  let problem: string | undefined;

  for (const line of lines) {
    const summary = SUMMARY.exec(line);
    if (START.test(line)) depth++;
    else if (summary && depth > 0 && --depth === 0) {
      const tests = block.tests(true);
      const counts = ["passed", "failed", "skipped"].map((status) =>
        tests.filter((test) => test.status === status).length
      );
      if (counts.join() !== summary.slice(1).join()) problem = "printed results that do not add up to its summary";
      blocks.push(tests);
      block = new Block();
    } else if (depth === 1) block.read(line);
  }
  if (depth > 0) return { tests: [...blocks.flat(), ...block.tests(false)], problem: UNFINISHED, isLibtest: true };
  return { tests: blocks.flat(), problem, isLibtest: blocks.length > 0 };
}
