/** The places where code singles out one value: a comparison, a `case`, a membership test, or a row of a lookup table. */
import { type Constant, constantOf, isNumeric, resolved } from "./constants.ts";
import {
  argumentsOf,
  assignmentsOf,
  branchesOf,
  compactText,
  isAssignment,
  lastName,
  operatorOf,
  pathOf,
  receiverOf,
  statementsOf,
  unwrapped,
} from "./shapes.ts";
import { ancestors, enclosing, hasToken, type Node, operands } from "./tree.ts";

export interface Lookup {
  /** The value that is singled out, and where it is written. */
  readonly key: Constant;
  readonly at: Node;
  /** What is compared with the key. */
  readonly subject: Node;
  /** What the key selects. Undefined where the comparison is itself the result. */
  readonly body?: Node;
  /** The `switch`, table or list that holds the key, if it is not a lone comparison. */
  readonly table?: Node;
  /** Whether the branch also needs something other than a key, as in `month == 2 and leap`. */
  readonly isPartial?: boolean;
  /** Whether the key need only be part of the subject's text. */
  readonly isSubstring?: boolean;
}

type Match = Omit<Lookup, "body">;

const EQUAL = /^(===?|=|is|-eq)$/;
const UNEQUAL = /^(!==?|is not|-ne|not in)$/;
const EQUALITY_CALL = /^(equals|equalsIgnoreCase|eq|Equal|DeepEqual|EqualFold|isEqual|strcmp|strcasecmp|compare)$/;
const MEMBERSHIP_CALL = /^(includes|contains|Contains|has|indexOf)$/;
const LOOKUP_CALL = /^(get|getOrDefault|at|find)$/;

function equality(sides: readonly Node[]): Match[] {
  const constants = sides.map((side) => constantOf(side));
  if (sides.length !== 2 || constants.filter(Boolean).length !== 1) return [];
  const [at, subject] = constants[0] ? sides : sides.toReversed();
  const key = constantOf(at)!;
  // A list that is compared as text, as in `JSON.stringify(items) === "[3,1,2]"`.
  const isWrittenOut = key.length === 1 &&
    /^(JSON\.stringify|json\.dumps|str|repr)$|\.(join|toString)$/.test(pathOf(subject));
  const items = isWrittenOut ? key[0].split(/\s*[[\](),"']\s*/).filter((item) => item !== "") : [];
  return [{ key: items.length > 0 ? items : key, at, subject }];
}

/** The items of a list or table, however it is built or named. */
function itemsOf(collection: Node): { table: Node; items: Node[] } | undefined {
  const table = resolved(collection);
  if (table.kind === "list") return { table, items: operands(table) };
  if (
    table.kind !== "call" ||
    !/^(of|ofEntries|asList|from|[sS]et|frozenset|dict|Map|freeze|vec)$/.test(lastName(pathOf(table)))
  ) return undefined;
  const given = pathOf(table) === "vec" ? operands(table).slice(1) : argumentsOf(table);
  return given.length === 1 && itemsOf(given[0]) || { table, items: given };
}

/** A longer list is data in its own right. Reading it for each use would also take quadratic time. */
const LONGEST_TABLE = 100;

function membership(subject: Node | undefined, collection: Node | undefined): Match[] {
  const found = subject && collection && !constantOf(subject) ? itemsOf(collection) : undefined;
  if (!found || found.items.length > LONGEST_TABLE) return [];
  return found.items.flatMap((item) => {
    const at = item.kind === "pair" ? operands(item)[0] : item;
    const key = constantOf(at);
    return key ? [{ key, at, subject: subject!, table: found.table }] : [];
  });
}

function substring(part: Node | undefined, subject: Node | undefined): Match[] {
  const isSearch = part && subject && resolved(part).kind === "string" && !constantOf(subject);
  return isSearch ? [{ key: constantOf(part)!, at: part, subject, isSubstring: true }] : [];
}

/** The parts of `a | b`, or of `a && b`. */
function partsOf(node: Node, operator: RegExp): Node[] {
  const isJoined = node.kind === "binary" && operator.test(operatorOf(node));
  return isJoined ? operands(node).flatMap((side) => partsOf(unwrapped(side), operator)) : [node];
}

/** The least and the greatest whole number that a comparison such as `n > 1` or `1 < n` allows. */
function boundOf(left: Node, operator: string, right: Node): { match: Match; least?: number; most?: number }[] {
  if (!/^[<>]=?$/.test(operator)) return [];
  return equality([left, right]).map((match) => {
    const step = operator.endsWith("=") ? 0 : 1;
    const isUpper = operator.startsWith("<") === (match.at === right);
    return isUpper ? { match, most: Number(match.key[0]) - step } : { match, least: Number(match.key[0]) + step };
  });
}

/** `n > 1 && n < 3` and `1 < n < 3`, which allow one whole number. */
function matchesOfRange(node: Node): Match[] {
  const bounds = partsOf(node, /^(&&|and)$/).flatMap((part) => {
    const [left, right] = part.kind === "binary" ? operands(part) : [];
    if (!right) return [];
    const [first, middle] = left.kind === "binary" && /^[<>]=?$/.test(operatorOf(left)) ? operands(left) : [];
    const chained = middle ? boundOf(first, operatorOf(left), middle) : [];
    return [...chained, ...boundOf(middle ?? left, operatorOf(part), right)];
  });
  const [lower, upper] = [
    bounds.find(({ least }) => least !== undefined),
    bounds.find(({ most }) => most !== undefined),
  ];
  const isOne = lower && upper && lower.least === upper.most && lower.match.subject.text === upper.match.subject.text;
  return isOne ? [{ ...lower.match, key: [String(lower.least)] }] : [];
}

function matchesOfCall(call: Node): Match[] {
  const name = lastName(pathOf(call));
  const given = argumentsOf(call);
  const sides = given.length === 1 ? [receiverOf(call) ?? call, given[0]] : given;
  if (name === "matches" && sides[1]) return partsOf(sides[1], /^\|$/).flatMap((each) => equality([sides[0], each]));
  if (MEMBERSHIP_CALL.test(name)) return [...membership(sides[1], sides[0]), ...substring(sides[1], sides[0])];
  if (/^((starts|ends)_?with|Has(Pre|Suf)fix|strstr)$/i.test(name)) return substring(sides[1], sides[0]);
  const plainPattern = name === "test" && sides[0]?.type === "RegExp" &&
    /^\/\^?([\w ,:-]+)\$?\/\w*$/.exec(sides[0].text);
  if (plainPattern) return [{ key: [plainPattern[1]], at: sides[0], subject: sides[1], isSubstring: true }];
  return EQUALITY_CALL.test(name) ? equality(sides) : [];
}

/** The comparison that a name was given. */
function flagValueOf(node: Node): Node {
  const value = resolved(node);
  const isComparison = value.kind === "binary" && EQUAL.test(operatorOf(value)) || operatorOf(value) === "in";
  return isComparison ? value : node;
}

/** The values for which a condition has the truth value `wanted`. */
function matchesOf(condition: Node, wanted: boolean): Match[] {
  const node = flagValueOf(unwrapped(condition));
  const sides = operands(node);
  const operator = operatorOf(node);
  if (node.kind === "call") return wanted !== /cmp$|compare$/.test(pathOf(node)) ? matchesOfCall(node) : [];
  if (node.kind === "unary") return /^(!|not)$/.test(operator) && sides[0] ? matchesOf(sides[0], !wanted) : [];
  if (node.kind !== "binary") return [];
  const range = wanted ? matchesOfRange(node) : [];
  if (range.length > 0) return range;
  if (/^(&&|and|\|\||or)/.test(operator)) {
    const matches = sides.map((side) => matchesOf(side, wanted));
    const needsAll = /^(&&|and)/.test(operator) === wanted;
    const isPartial = needsAll && matches.some(({ length }) => length === 0);
    return matches.flat().map((match) => isPartial ? { ...match, isPartial } : match);
  }
  const [first] = sides.map(unwrapped);
  if (first?.kind === "call" && /cmp$|compare$|indexOf$/.test(pathOf(first))) return wanted ? matchesOfCall(first) : [];
  if (!(wanted ? EQUAL.test(operator) || operator === "in" : UNEQUAL.test(operator))) return [];
  if (!operator.endsWith("in")) return equality(sides);
  return [...membership(sides[0], sides[1]), ...substring(sides[0], sides[1])];
}

function selecting(matches: readonly Match[], body: Node | undefined): Lookup[] {
  return body ? matches.map((match) => ({ ...match, body })) : [];
}

function lookupsOfBranches(node: Node, next: Node | undefined): Lookup[] {
  return branchesOf(node).flatMap(({ condition, body, otherwise }) => {
    const leavesEarly = next?.kind === "return" && statementsOf(body).at(-1)?.kind === "return";
    const rest = otherwise ?? (leavesEarly ? next : undefined);
    return [...selecting(matchesOf(condition, true), body), ...selecting(matchesOf(condition, false), rest)];
  });
}

function lookupsOfSwitch(table: Node): Lookup[] {
  const cases = operands(table).flatMap(statementsOf).filter(({ kind }) => kind === "case");
  const [subject] = operands(table);
  let body: Node | undefined;
  return cases.toReversed().flatMap((clause) => {
    const [label, ...statements] = operands(clause);
    // A label with no statements falls through to the next.
    if (statements.length > 0) body = clause;
    if (!label || clause.text.startsWith("default")) return [];
    const guards = statements.filter(({ type }) => type === "Guard").flatMap(operands);
    const alternatives = label.kind === "label" ? operands(label) : [label];
    return selecting(
      [...alternatives, ...guards].flatMap((at) => {
        const key = at.text === "*" ? undefined : constantOf(at);
        return key ? [{ key, at, subject, table }] : matchesOf(at, true);
      }),
      body,
    );
  }).reverse();
}

/** Rows are `key: value`, `(key, value)`, the alternate arguments of `Map.of`, or a number at its index. */
function lookupsOfTable(collection: Node | undefined, subject: Node | undefined): Lookup[] {
  const found = collection && subject && !constantOf(subject) ? itemsOf(collection) : undefined;
  if (!found || found.items.length > LONGEST_TABLE) return [];
  const { table, items } = found;
  return items.flatMap((item, index): Lookup[] => {
    const cells = item.kind === "call" ? argumentsOf(item) : operands(unwrapped(item));
    const isAlternating = table.kind === "call" && pathOf(table).endsWith("Map.of");
    const isRow = cells.length === 2 && ["pair", "list", "call"].includes(unwrapped(item).kind);
    if (!isRow && !isAlternating) {
      return item.kind === "number" ? [{ key: [String(index)], at: item, subject: subject!, body: item, table }] : [];
    }
    const [at, body] = isAlternating ? (index % 2 === 0 ? items.slice(index, index + 2) : []) : cells;
    const key = at?.type === "PropertyDefinition" ? [at.text] : at && constantOf(at);
    return key && body ? [{ key, at, subject: subject!, body, table }] : [];
  });
}

/** A loop that looks through a table for the row whose key equals something. */
function lookupsOfSearch(loop: Node): Lookup[] {
  const parts = operands(loop);
  const collection = parts.slice(0, -1).map((part) =>
    operands(part).length > 0 && /Spec$|Clause$/.test(part.type) ? operands(part).at(-1)! : part
  ).at(-1);
  const [first] = parts.length > 1 ? statementsOf(parts.at(-1)!).map(unwrapped) : [];
  const condition = first && branchesOf(first).map(({ condition }) => unwrapped(condition))[0];
  if (!collection || !condition || !EQUAL.test(operatorOf(condition))) return [];
  const table = collection.kind === "call" && receiverOf(collection) || collection;
  return lookupsOfTable(table, condition).filter(({ at, body }) => at !== body);
}

/** `table[2] = 20` and `table.put(2, 20)`. */
function lookupsOfEntry(node: Node): Lookup[] {
  const [assigned] = node.kind === "assign" ? assignmentsOf(node) : [];
  const isIndexed = assigned?.target.kind === "index";
  const [subject, at, body] = isIndexed
    ? [...operands(assigned.target), assigned.value]
    : node.kind === "call"
    ? [receiverOf(node), ...argumentsOf(node)]
    : [];
  const key = at && constantOf(at);
  return subject && key && body ? [{ key, at, subject, body, isPartial: !key.every(isNumeric) }] : [];
}

/** `a && b` in a shell script or as a conditional expression, and a comparison that is returned or counted. */
function lookupsOfExpression(node: Node): Lookup[] {
  const [condition, ...rest] = operands(node);
  const isConjunction = node.kind === "binary" && /^(&&|and)/.test(operatorOf(node)) && rest.length > 0;
  if (isConjunction && (node.type === "AndOr" || constantOf(rest[0]))) {
    return selecting(matchesOf(condition, true), rest[0]);
  }
  const user = ancestors(node).find(({ kind }) => kind !== "group");
  const isCounted = user && (user.kind === "binary" || user.kind === "assign") && /^[-+*]/.test(operatorOf(user));
  if (isCounted) return selecting(matchesOf(node, true), user);
  const isResult = user?.kind === "return" || user?.kind === "function" ||
    (user?.kind === "statement" && user.parent?.parent?.type === "FunctionItem" && !hasToken(user, ";"));
  return isResult ? matchesOf(node, true) : [];
}

function lookupsOf(node: Node, next: Node | undefined): Lookup[] {
  switch (node.kind) {
    case "if":
    case "ternary":
      return lookupsOfBranches(node, next);
    case "switch":
      return lookupsOfSwitch(node);
    case "index":
      return lookupsOfTable(operands(node)[0], operands(node)[1]);
    case "loop":
      return lookupsOfSearch(node);
    case "assign":
      return lookupsOfEntry(node);
    case "call":
      if (/\.(put|set|insert)$/.test(pathOf(node))) return lookupsOfEntry(node);
      if (LOOKUP_CALL.test(lastName(pathOf(node)))) return lookupsOfTable(receiverOf(node), argumentsOf(node)[0]);
      return lookupsOfExpression(node);
    case "binary":
      return lookupsOfExpression(node);
  }
  return [];
}

/** Those of one table, or of one function's comparisons with one thing, are together. */
export function lookupGroups(nodes: readonly Node[]): Lookup[][] {
  const following = new Map(nodes.flatMap(({ kind, children }) => {
    return kind === "block" ? children.map((child, index) => [child, children[index + 1]] as const) : [];
  }));
  const lookups = nodes.flatMap((node) => lookupsOf(node, following.get(node)));
  const groups = Map.groupBy(lookups, ({ table, subject }) => {
    return table?.from ?? `${enclosing(subject, "function")?.from} ${compactText(subject)}`;
  });
  return [...groups.values()];
}

/** The statements that a key selects. */
export function selectedBy(body: Node): Node[] {
  const all = body.kind === "case" ? operands(body).slice(1).flatMap(statementsOf) : statementsOf(body);
  return all.filter(({ type }) => type !== "Guard" && type !== "BreakStatement").map(unwrapped);
}

/** The constant that a statement returns, assigns, prints or is. */
export function resultOf(statement: Node): Constant | undefined {
  const node = unwrapped(statement);
  if (node.kind === "return") {
    // Go's `return 20, nil`.
    const values = operands(node).filter((value, index) =>
      index === 0 || value.kind === "number" || value.kind === "string"
    );
    const constants = values.map((value) => constantOf(value));
    return constants.length > 0 && constants.every(Boolean) ? constants.flatMap((each) => each!) : undefined;
  }
  const isPrint = node.kind === "call" && /^(echo|printf?|[pP]rintln|puts|log|write)$/.test(lastName(pathOf(node)));
  const isPlainAssignment = isAssignment(node) && /^(:?=|let )/.test(operatorOf(node));
  const value = isPrint ? argumentsOf(node).at(-1) : isPlainAssignment ? assignmentsOf(node)[0]?.value : node;
  return value && constantOf(value);
}
