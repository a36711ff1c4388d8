/** Reads JUnit XML, in the dialects that common runners write. */
import { parser as xmlParser } from "sax";
import { failed, type Outcome, type RawResult, type Reading } from "./adapter.ts";
import { failureKindOf } from "./failure-kind.ts";

type Attributes = Readonly<Record<string, string | undefined>>;

export interface Element {
  readonly name: string;
  readonly attributes: Attributes;
  text: string;
}

export interface TestCase {
  readonly attributes: Attributes;
  /** Of the suites around it, from the outermost inwards. */
  readonly suites: readonly Attributes[];
  readonly children: Element[];
}

interface Suite {
  readonly attributes: Attributes;
  /** Whether a test in it failed, if only at first. */
  hasFailure: boolean;
}

const FAILURE = /^(failure|error)$/;
const ANY_FAILURE = /failure|error$/i;
const LONGEST_TEXT = 16_000;

class Malformed extends Error {}

/** A failure that does not say what it was is what JUnit means by the word: a failed assertion. */
function failureIn({ name, attributes: { type = "", message = "" }, text }: Element): Outcome {
  const heading = text.includes(message) ? "" : message;
  const whole = [heading, text.trim()].filter((part) => part !== "").join("\n") || type;
  const kind = failureKindOf(`${type ? `${type}: ` : ""}${whole}`);
  // Node wraps whatever was thrown in an error of its own.
  const cause = /^ *cause: .*/m.exec(whole)?.[0] ?? "";
  const namesException = /\w(Error|Exception)\b/.test(`${type} ${whole.split("\n", 1)[0]} ${cause}`);
  return failed(kind === "error" && name === "failure" && !namesException ? "assertion" : kind, whole);
}

export function outcomeOf({ attributes, children }: TestCase): Outcome {
  const skipped = children.find(({ name }) => name === "skipped");
  if (/xfail|todo/i.test(skipped?.attributes.type ?? "")) return { status: "expected-failure" };
  const failure = children.find(({ name }) => FAILURE.test(name));
  if (failure) return failureIn(failure);
  if (skipped || /^(notrun|disabled|skipped)$/.test(attributes.status ?? "")) return { status: "skipped" };
  return /^fail/.test(attributes.status ?? "") ? failed("error", "") : { status: "passed" };
}

function plainResult(test: TestCase): RawResult {
  const { name = "", classname = "" } = test.attributes;
  const file = test.attributes.file ?? test.suites.findLast((suite) => suite.file)?.file;
  const groups = test.suites.flatMap((suite) => suite.name || []);
  const unit = file || classname || groups.at(-1) || ".";
  // Nested suites are the only thing that tells some runners' tests apart.
  const outer = groups.length > 1 ? groups : [];
  const title = [...new Set([...outer, classname])].filter((each) => each !== "" && each !== unit && each !== name);
  return { unit, file, title: name ? [...title, name] : [], ...outcomeOf(test) };
}

/** `resultOf` gives a runner's own meaning to the names in its report. */
export function readJUnit(xml: string, resultOf: (test: TestCase) => RawResult = plainResult): Reading {
  const results: RawResult[] = [];
  const suites: Suite[] = [];
  let test: TestCase | undefined;
  let child: Element | undefined;
  let hasRoot = false;

  function finish(test: TestCase): void {
    results.push(resultOf(test));
    const hasFailure = test.children.some(({ name }) => ANY_FAILURE.test(name)) || results.at(-1)!.status === "failed";
    for (const suite of suites) suite.hasFailure ||= hasFailure;
  }

  function caseInSuite(attributes: Attributes, children: Element[]): TestCase {
    return { attributes, suites: suites.map((suite) => suite.attributes), children };
  }

  const parser = xmlParser(true);
  parser.onerror = (error) => {
    throw new Malformed(error.message.split("\n")[0]);
  };
  parser.onopentag = ({ name, attributes }) => {
    if (!hasRoot && !/^testsuites?$/.test(name)) throw new Malformed(`It starts with <${name}>`);
    hasRoot = true;
    if (name === "testsuite") suites.push({ attributes, hasFailure: false });
    else if (name === "testcase") test = caseInSuite(attributes, []);
    else if (!child) test?.children.push(child = { name, attributes, text: "" });
  };
  parser.ontext = parser.oncdata = (text) => {
    if (child && child.text.length < LONGEST_TEXT) child.text += text.slice(0, LONGEST_TEXT);
  };
  parser.onclosetag = (name) => {
    if (name === child?.name) child = undefined;
    else if (name === "testcase" && test) {
      finish(test);
      test = undefined;
    } else if (name === "testsuite") {
      const { attributes: { failures = 0, errors = 0 }, hasFailure } = suites.at(-1)!;
      const error = { name: "error", attributes: {}, text: "The suite counts a failure that none of its tests has." };
      if (!hasFailure && Number(failures) + Number(errors) > 0) finish(caseInSuite({}, [error]));
      suites.pop();
    }
  };

  try {
    parser.write(xml).close();
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    return { results, problem: `wrote JUnit XML that is cut short or malformed (${error.message})` };
  }
  return hasRoot ? { results } : { results, problem: "wrote XML that has no test suite" };
}
