/** Reads what gil's own plug-ins write from inside a runner: one JSON object a line, the last of which says `end`. */
import { basename, join } from "node:path";
import * as v from "valibot";
import { type Adapter, failed, type RawResult, type Reading, UNFINISHED } from "./adapter.ts";
import { failureKindOf } from "./failure-kind.ts";
import { jsonLines } from "./json-lines.ts";
import type { RunnerName } from "./test-result.ts";

const TestEvent = v.object({
  unit: v.string(),
  file: v.nullish(v.string()),
  title: v.array(v.string()),
  status: v.picklist(["passed", "failed", "skipped", "expected-failure"]),
  /** Given where the runner knows it. */
  kind: v.nullish(v.picklist(["assertion", "load", "error"])),
  /** The exception alone, where the message also has source code. */
  exception: v.nullish(v.string()),
  message: v.nullish(v.string()),
});
const EndEvent = v.object({
  end: v.literal(true),
  stoppedEarly: v.nullish(v.boolean()),
  problem: v.nullish(v.string()),
});
const Event = v.union([TestEvent, EndEvent]);

/** In a test, calling what is not a function means that a name is still missing. In the code, it is an ordinary crash. */
function isCrashInCode(message: string, testFile: string): boolean {
  const [, place] = /^TypeError: .* is not a function\n\s+at (?:.*\()?(.+?):\d+:\d+\)?$/m.exec(message) ?? [];
  return place !== undefined && basename(place) !== basename(testFile) &&
    !/(^|[^a-z])(tests?|specs?|node_modules)[^a-z]/i.test(place.split("/").slice(-2).join("/"));
}

function resultOf(event: v.InferOutput<typeof TestEvent>): RawResult {
  const { unit, title, status } = event;
  const test = { unit, file: event.file ?? unit, title };
  if (status !== "failed") return { ...test, status };
  const message = event.message ?? "";
  const kind = event.kind ?? failureKindOf(event.exception ?? message);
  return { ...test, ...failed(title.length > 0 && isCrashInCode(message, test.file) ? "error" : kind, message) };
}

export function readEvents(text: string): Reading {
  const results: RawResult[] = [];
  let end: v.InferOutput<typeof EndEvent> | undefined;
  for (const event of jsonLines(text)) {
    if (!v.is(Event, event) || end) return { results, problem: "wrote a malformed report" };
    if ("end" in event) end = event;
    else results.push(resultOf(event));
  }
  return { results, problem: end ? end.problem ?? undefined : UNFINISHED, stoppedEarly: end?.stoppedEarly ?? false };
}

/** For a runner whose unit is a file. Its plug-in is told each file's titles, where an empty one means all. */
export function plugInAdapter(runner: RunnerName, setup: Pick<Adapter, "scripts" | "wrappers">): Adapter {
  return {
    ...setup,
    select(tests, { root }) {
      const files = Map.groupBy(tests, ({ unit }) => (unit.startsWith("/") ? unit : join(root, unit)));
      const titles = Array.from(files, ([file, tests]) => [file, tests.map(({ title }) => title)]);
      return { [`${runner}.json`]: JSON.stringify(Object.fromEntries(titles)) };
    },
    read: (run) => readEvents(run.read("events") ?? ""),
  };
}
