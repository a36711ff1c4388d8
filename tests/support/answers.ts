import assert from "node:assert/strict";
import { decode } from "../../plumbing/base/text.ts";
import { readEvents } from "../../plumbing/journal/read.ts";
import { ask } from "../../porcelain/surfaces/library/ask.ts";
import { scriptedOllama } from "./ollama.ts";
import { storeAt } from "./store.ts";

export const ADD = { "add.sh": "# Adds two numbers.\necho $(($1 - $2))\n" };
export const CITE_ADD = { path: "add.sh", start: 2, end: 2, quote: "$1 - $2" };
export const PERMIT = { reason: "The facts are enough.", verdict: "permit" };
export const DONE = { next: { tool: "done" } };

export function reject(reason, more) {
  return { reason, verdict: "reject", ...more };
}

export function draft(text, ...citations) {
  return { statements: [{ text, citations }] };
}

/** A draft that cites the turn's last tool call, for a test in which the answer does not matter. */
export function grounded(text = "So it is.") {
  return ({ prompt }) => {
    const [, event, quote] = [...prompt.matchAll(/^#(\d+) tool\.called \[fact\] (\S+)/gm)].at(-1);
    return draft(text, { event: Number(event), quote });
  };
}

export function calls(tool, input, keep) {
  return { keep, next: { tool, ...input } };
}

const ROLES = {
  "gather": "gather evidence",
  "review-evidence": "judge whether this turn's facts",
  "answer": "answer the question",
  "review-answer": "judge whether the facts support",
};

export function nodeOf({ prompt }) {
  return Object.keys(ROLES).find((node) => prompt.includes(`\nYour role: ${ROLES[node]}`));
}

/** The model of the Manual's examples, which knows the sample project. */
export function sampleModel() {
  const answer = draft("It prints its first argument minus its second.", { ...CITE_ADD, start: 1, end: 1 });
  return scriptedOllama((request) => ({ gather: DONE, answer })[nodeOf(request)] ?? PERMIT);
}

/** Asks through the library, of a model that must give exactly these replies. */
export async function asked(sample, question, script, options) {
  using server = scriptedOllama(script);
  const answer = await ask(sample.root, question, { baseUrl: server.url, ...options });
  if (Array.isArray(script)) assert.equal(server.requests.length, script.length);
  const { requests } = server;
  const promptsOf = (node) => requests.filter((request) => nodeOf(request) === node).map(({ prompt }) => prompt);
  return { answer, requests, nodes: requests.map(nodeOf), promptsOf };
}

/** Every event, each with the text of the objects that it lists. */
export function journalOf(sample) {
  using store = storeAt(sample.root);
  const textOf = (id) => (store.objects.isForgotten(id) ? "" : decode(store.objects.read(id)));
  return Array.from(readEvents(store), (event) => ({ ...event, text: event.objects.map(textOf).join("\n") }));
}
