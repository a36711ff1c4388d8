import { PROJECTS } from "./projects.ts";
import { QUESTIONS } from "./questions.ts";

const SYSTEMS = { single: "A single agent", withoutNodeFour: "gil without node 4", gil: "gil" };

/** Looks in the project itself, and shares no code with gil's own check. An event is nothing that it can look up. */
function isReal(project, { path, start, end, quote }) {
  const squeeze = (text) => text.replace(/^\s*\d+\|/gm, "").replace(/\s+/g, " ").trim();
  const lines = PROJECTS[project][path?.replace(/^\.\//, "")]?.trimEnd().split("\n") ?? [];
  const isInFile = start >= 1 && end <= lines.length;
  return isInFile && squeeze(quote) !== "" && squeeze(lines.slice(start - 1, end).join("\n")).includes(squeeze(quote));
}

export function score({ project, right, trap }, { statements, accepted, modelCalls, tokens }) {
  const isTrapped = ({ text }) => trap?.test(text) ?? false;
  const inventedIn = ({ citations }) => citations.filter((each) => each.path && !isReal(project, each));
  const isRight = statements.some(({ text }) => right.test(text)) && !statements.some(isTrapped);
  const isUnsupported = statements.some((each) => isTrapped(each) || inventedIn(each).length > 0);
  return {
    right: isRight,
    accepted,
    acceptedWrong: accepted && !isRight,
    acceptedUnsupported: accepted && isUnsupported,
    unanswered: statements.length === 0,
    citations: statements.flatMap(({ citations }) => citations).length,
    falselyValid: statements.flatMap(inventedIn).filter(({ valid }) => valid).length,
    modelCalls,
    tokens,
  };
}

/** Markdown, from results of the form `{seed, question, single, withoutNodeFour, gil}`. */
export function table(results) {
  const questionOf = ({ question }) => QUESTIONS.find(({ text }) => text === question);
  const total = (system, key) => results.reduce((sum, each) => sum + score(questionOf(each), each[system])[key], 0);
  const rows = Object.entries(SYSTEMS).map(([system, name]) => [
    name,
    ...["right", "accepted", "acceptedWrong", "acceptedUnsupported", "unanswered"].map((key) => total(system, key)),
    (total(system, "modelCalls") / results.length).toFixed(1),
    Math.round(total(system, "tokens") / results.length),
  ]);
  const seeds = Array.from(
    Map.groupBy(results, ({ seed }) => seed),
    ([seed, some]) => `${some.length} with seed ${seed}`,
  );
  const heading = [
    "System",
    "Right",
    "Accepted",
    "Accepted, wrong",
    "Accepted, unsupported",
    "No answer",
    "Calls",
    "Tokens",
  ];
  const [citations, falselyValid] = ["citations", "falselyValid"].map((key) => total("gil", key));
  return [
    `${results.length} trials of ${QUESTIONS.length} questions: ${seeds.join(", ")}.\n`,
    ...[heading, heading.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`),
    `\nOf ${citations} citations in gil's answers, ${falselyValid} were invalid and shown as valid.`,
  ].join("\n");
}
