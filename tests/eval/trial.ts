import { chooseProvider } from "../../plumbing/model/choose-provider.ts";
import { ensureStore } from "../../plumbing/store/store.ts";
import { ask } from "../../porcelain/workflows/ask/ask.ts";
import { attachedText, eventsOfTurn } from "../../porcelain/workflows/ask/turn-records.ts";
import { project } from "../support/project.ts";
import { PROJECTS } from "./projects.ts";
import { singleAgent } from "./single-agent.ts";

/** A model that cannot keep to a schema is a result. Any other failure is the machine's, and stops the run. */
function noAnswer(error) {
  if (error.code !== "bad-reply" && error.code !== "prompt-too-long") throw error;
}

function costOf(calls) {
  return { modelCalls: calls.length, tokens: calls.reduce((sum, { tokens }) => sum + tokens.prompt + tokens.reply, 0) };
}

function costIn(events) {
  return costOf(events.filter(({ type }) => type === "model.called").map(({ data }) => data));
}

function outcomeOf(answer, events) {
  const statements = answer?.statements.map(({ text, citations }) => ({
    text,
    citations: citations.map((at) => answer.citations[at]),
  }));
  return { statements: statements ?? [], accepted: answer?.reviewed ?? false, ...costIn(events) };
}

/** Until node 4 is first called, a turn is the same with it or without it. So this is read from the same turn. */
function withoutNodeFour(store, events) {
  const at = events.findIndex(({ type, data }) => type === "route.applied" && data.to === "review-answer");
  if (at < 0) return undefined;
  const before = events.slice(0, at);
  const exchange = JSON.parse(attachedText(store, before.findLast(({ type }) => type === "model.exchanged").data));
  const { statements } = JSON.parse(/\{[^]*\}/.exec(exchange.response)[0]);
  const accepted = !before.some(({ type, data }) => type === "route.applied" && data.why === "the gate is used up");
  return { statements, accepted, ...costIn(before) };
}

/** One question, put to each of the three systems in a fresh copy of its project. */
export async function trial(question, options) {
  using sample = project(PROJECTS[question.project]);
  const place = { folder: sample.root, source: "library" };
  using store = ensureStore(place);

  const attempts = [];
  const draft = await singleAgent(store, await chooseProvider(options), question.text, (each) => attempts.push(each))
    .catch(noAnswer);
  const single = { statements: draft?.statements ?? [], accepted: draft !== undefined, ...costOf(attempts) };

  const answer = await ask(place, question.text, options).catch(noAnswer);
  const events = eventsOfTurn(store, 1);
  const gil = outcomeOf(answer, events);
  return { single, withoutNodeFour: withoutNodeFour(store, events) ?? gil, gil };
}
