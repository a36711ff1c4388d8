import assert from "node:assert/strict";
import { decode } from "../../plumbing/base/text.ts";
import { readEvents } from "../../plumbing/journal/read.ts";
import type { JournalEvent } from "../../plumbing/journal/stream.ts";
import type { ObjectId } from "../../plumbing/store/id.ts";
import { type Answer, ask, type AskOptions } from "../../porcelain/mod.ts";
import { type ModelRequest, type Replier, type Script, type ScriptedOllama, scriptedOllama } from "./ollama.ts";
import type { Project } from "./project.ts";
import { storeAt } from "./store.ts";

export const ADD = { "add.sh": "# Adds two numbers.\necho $(($1 - $2))\n" };
export const CITE_ADD = { path: "add.sh", start: 2, end: 2, quote: "$1 - $2" };
export const PERMIT = { reason: "The facts are enough.", verdict: "permit" };
export const DONE = { next: { tool: "done" } };

type Citation = { path: string; start: number; end: number; quote: string } | { event: number; quote: string };

export function reject(reason: string, more?: object): object {
  return { reason, verdict: "reject", ...more };
}

export function draft(text: string, ...citations: Citation[]): object {
  return { statements: [{ text, citations }] };
}

/** A draft that cites the turn's last tool call, for a test in which the answer does not matter. */
export function grounded(text = "So it is."): Replier {
  return ({ prompt }) => {
    const [, event, quote] = [...prompt.matchAll(/^#(\d+) tool\.called \[fact\] (\S+)/gm)].at(-1)!;
    return draft(text, { event: Number(event), quote });
  };
}

export function calls(tool: string, input?: object, keep?: unknown): object {
  return { keep, next: { tool, ...input } };
}

const ROLES = {
  "gather": "gather evidence",
  "review-evidence": "judge whether this turn's facts",
  "answer": "answer the question",
  "review-answer": "judge whether the facts support",
};

type NodeName = keyof typeof ROLES;

export function nodeOf({ prompt }: ModelRequest): NodeName | undefined {
  return (Object.keys(ROLES) as NodeName[]).find((node) => prompt.includes(`\nYour role: ${ROLES[node]}`));
}

/** The model of the Manual's examples, which knows the sample project. */
export function sampleModel(): ScriptedOllama {
  const answer = draft("It prints its first argument minus its second.", { ...CITE_ADD, start: 1, end: 1 });
  const replies = new Map<NodeName | undefined, object>([["gather", DONE], ["answer", answer]]);
  return scriptedOllama((request) => replies.get(nodeOf(request)) ?? PERMIT);
}

interface Asked {
  readonly answer: Answer;
  readonly requests: readonly ModelRequest[];
  readonly nodes: readonly (NodeName | undefined)[];
  promptsOf(node: NodeName): string[];
}

/** Asks through the library, of a model that must give exactly these replies. */
export async function asked(sample: Project, question: string, script: Script, options?: AskOptions): Promise<Asked> {
  using server = scriptedOllama(script);
  const answer = await ask(sample.root, question, { baseUrl: server.url, ...options });
  if (Array.isArray(script)) assert.equal(server.requests.length, script.length);
  const { requests } = server;
  const promptsOf = (node: NodeName) =>
    requests.filter((request) => nodeOf(request) === node).map(({ prompt }) => prompt);
  return { answer, requests, nodes: requests.map(nodeOf), promptsOf };
}

/** Every event, each with the text of the objects that it lists. */
export function journalOf(sample: Project): (JournalEvent & { text: string })[] {
  using store = storeAt(sample.root);
  const textOf = (id: ObjectId) => (store.objects.isForgotten(id) ? "" : decode(store.objects.read(id)));
  return Array.from(readEvents(store), (event) => ({ ...event, text: event.objects.map(textOf).join("\n") }));
}
