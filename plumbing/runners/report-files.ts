/** Reads the JUnit XML and TAP files that a project names, for a runner that gil does not know. */
import type { Run } from "./adapter.ts";
import { readJUnit } from "./junit.ts";
import { LeftFiles, unlessUnreadable } from "./left-files.ts";
import { readTap } from "./tap.ts";
import { type Site, watchForWrites } from "./written-files.ts";

/** Call it just before the process starts, and what it returns once that has ended. */
export async function watchReportFiles(site: Site, patterns: readonly string[]): Promise<() => Run[]> {
  const written = await watchForWrites(site, patterns);
  const files = new LeftFiles(site.workspace);

  function read(path: string): Run {
    let isXml = path.endsWith(".xml");
    const reading = unlessUnreadable(() => {
      const text = files.read(path) ?? "";
      isXml ||= /^\s*</.test(text);
      return isXml ? readJUnit(text) : readTap(text, path);
    });
    return { runner: isXml ? "junit" : "tap", label: `The runner behind ${path}`, ...reading };
  }
  return () => written().map(read);
}
