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
  readonly otherwise: Health;
  look(): Promise<Finding[] | Finding> | Finding[] | Finding;
}

/** Changes nothing, and lets no part's failure hide another's. */
export async function examine(place: Place, wanted: readonly Part[], streams: readonly Stream[]): Promise<Finding[]> {
  const examinations: Examination[] = [
    {
      parts: ["sandbox", "overlay", "toolchains"],
      otherwise: "broken",
      look: () => examineSandbox(place, wanted.includes("toolchains")),
    },
    { parts: ["store"], otherwise: "broken", look: () => examineStore(place, streams) },
    { parts: ["key"], otherwise: "broken", look: examineKey },
    { parts: ["hosts"], otherwise: "warning", look: () => examineHosts(place) },
    { parts: ["ollama"], otherwise: "warning", look: examineOllama },
  ];

  const findings: Finding[] = [];
  for (const { parts, otherwise, look } of examinations) {
    if (!parts.some((part) => wanted.includes(part))) continue;
    try {
      findings.push(...[await look()].flat());
    } catch (error) {
      findings.push(failure(parts[0], otherwise, error));
    }
  }
  return findings.filter(({ part, status }) => wanted.includes(part) || status === "broken");
}
