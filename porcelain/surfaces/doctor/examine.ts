import type { Stream } from "../../../plumbing/journal/stream.ts";
import type { Place } from "../../../plumbing/store/store.ts";
import { failure, type Finding, type Health, type Part } from "./finding.ts";
import { examineHosts } from "./hosts.ts";
import { examineOllama } from "./ollama.ts";
import { examineSandbox } from "./sandbox.ts";
import { examineKey, examineStore } from "./storage.ts";

interface Examination {
  readonly parts: readonly [Part, ...Part[]];
  /** What it means for the first part if looking at it fails. */
  readonly statusOnError: Health;
  run(): Promise<Finding[] | Finding> | Finding[] | Finding;
}

/** Changes nothing, and lets no part's failure hide another's. */
export async function examine(place: Place, wanted: readonly Part[], streams: readonly Stream[]): Promise<Finding[]> {
  const examinations: Examination[] = [
    {
      parts: ["sandbox", "overlay", "toolchains"],
      statusOnError: "broken",
      run: () => examineSandbox(place, wanted.includes("toolchains")),
    },
    { parts: ["store"], statusOnError: "broken", run: () => examineStore(place, streams) },
    { parts: ["key"], statusOnError: "broken", run: examineKey },
    { parts: ["hosts"], statusOnError: "warning", run: () => examineHosts(place) },
    { parts: ["ollama"], statusOnError: "warning", run: examineOllama },
  ];

  const findings: Finding[] = [];
  for (const { parts, statusOnError, run } of examinations) {
    if (!parts.some((part) => wanted.includes(part))) continue;
    try {
      findings.push(...[await run()].flat());
    } catch (error) {
      findings.push(failure(parts[0], statusOnError, error));
    }
  }
  return findings.filter(({ part, status }) => wanted.includes(part) || status === "broken");
}
