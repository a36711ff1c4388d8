/** The small edits that spoil one piece of code and leave it compiling. */
import type { Language } from "./files.ts";
import { quoted } from "./findings.ts";
import { argumentsOf, bodyOf, branchesOf, compactText, operatorOf, pathOf, unwrapped } from "./shapes.ts";
import {
  ancestors,
  contains,
  descendants,
  enclosing,
  hasToken,
  isOperand,
  type Node,
  operands,
  type Syntax,
} from "./tree.ts";

export interface Mutation {
  readonly node: Node;
  readonly replacement: string;
  readonly description: string;
  /** From 0, for one that an assertion is likely to notice, up to one that may go unnoticed or only crash. */
  readonly rank: number;
}

const OPPOSITES: ReadonlyMap<string, string> = new Map(
  ["== !=", "=== !==", "< >=", "> <=", "-eq -ne", "-lt -ge", "-gt -le"].flatMap((pair) => {
    const [one, other] = pair.split(" ");
    return [[one, other], [other, one]];
  }),
).set("=", "!=").set("in", "not in");

const SWAPS: ReadonlyMap<string, string> = new Map(
  Object.entries({ "+": "-", "-": "+", "*": "+", "/": "*", "//": "*", "%": "*", "+=": "-=", "-=": "+=", "*=": "+=" }),
);
const LOGIC: ReadonlyMap<string, string> = new Map(Object.entries({ "&&": "||", "||": "&&", and: "or", or: "and" }));

const NUMBER_TYPE =
  /^(u?int\d*(_t)?|[iu](\d+|size)|f(loat)?(32|64)|long|float|double|unsigned(int|long)?|size_t|number)$/;

/** Conditions that make what follows safe, so that the opposite crashes or does not compile. */
const SAFETY_CHECK = /\b(None|null|nil|NULL|nullptr|undefined|typeof|instanceof|isinstance|err|ok)\b/;

function isTyped(language: Language): boolean {
  return !["python", "javascript", "shell"].includes(language);
}

function changed(node: Node, replacement: string, rank: number): Mutation {
  return { node, replacement, rank, description: `changed ${quoted(node.text)} to ${quoted(replacement)}` };
}

/** The declared type of a function's result, or of its first result in Go. */
function resultTypeOf(definition: Node, language: Language): string {
  const { children } = definition;
  const declared = children.filter((child) =>
    child.kind === "type" && !/^(Vis|Throws|Where|TypeParam)/.test(child.type)
  );
  if (language === "go") {
    const result = children.at(-2)!;
    const isResult = result.kind === "type" || children.at(-3)?.kind === "parameters";
    return isResult ? descendants(result).find(({ kind }) => kind === "type")?.text ?? "" : "";
  }
  const isIndirect = language === "cpp" && children.some(({ text }) => text === "*" || text === "&");
  return declared.length === 0 || isIndirect ? "" : compactText(declared.at(-1)!).replace(/^(:|->)/, "");
}

function alteredRustValue(value: Node, type: string): string | undefined {
  const inner = /^(?:\w+::)*Result<(\w+)[,>]/.exec(type)?.[1];
  if (inner && value.kind === "call" && pathOf(value) === "Ok") {
    const altered = alteredRustValue(argumentsOf(value)[0], inner);
    return altered && `Ok(${altered})`;
  }
  // Naming the type keeps `into()` and `collect()` compiling.
  const bound = (result: string): string => `{ let value: ${type} = ${value.text}; ${result} }`;
  if (type === "bool") return bound("!value");
  if (NUMBER_TYPE.test(type)) return bound(type.startsWith("f") ? "value + 1.0" : "value ^ 1");
  if (type === "String") return bound('value + "X"');
  if (/^&('static)?str$/.test(type)) return `{ let _: &str = ${value.text}; "X" }`;
  const isContainer = /^(Option|Vec|HashMap|BTreeMap|HashSet)<[\w,<>()]+>$/.test(type) && !/impl|dyn/.test(type);
  return isContainer && value.text !== "None" ? bound("let _ = value; Default::default()") : undefined;
}

/** An expression of the same type with another value. It still uses whatever the old one did. */
function alteredValue(value: Node, definition: Node, { language, path }: Syntax): string | undefined {
  const type = resultTypeOf(definition, language);
  if (language === "python") return "None";
  if (language === "javascript") return /\.[cm]?tsx?$/.test(path) ? `void (${value.text}) as never` : "undefined";
  if (language === "rust") return alteredRustValue(value, type);
  if (/^(bool|[bB]oolean)$/.test(type)) return `!(${value.text})`;
  if (NUMBER_TYPE.test(type)) return `(${value.text}) + 1`;
  if (/^(std::)?[sS]tring$/.test(type)) return `${language === "cpp" ? type : ""}(${value.text}) + "X"`;
  if (language === "go" && type.startsWith("[]")) return `${type}(${value.text})[:0]`;
  return language === "java" && /^[A-Z]/.test(type) ? "null" : undefined;
}

/** The expression that a function gives back, if `node` is a `return`, or the function and ends in one without it. */
function returnedBy(node: Node, { language }: Syntax): Node | undefined {
  if (node.kind === "return") {
    const values = operands(node);
    const results = enclosing(node, "function")?.children.at(-2);
    const passesOnSeveral = language === "go" && values.length === 1 && results && hasToken(results, ",");
    return passesOnSeveral || node.type === "YieldStatement" ? undefined : values[0];
  }
  const body = node.kind === "function" ? bodyOf(node) : undefined;
  if (body?.kind !== "block") return body;
  const last = language === "rust" ? operands(body).at(-1) : undefined;
  const value = last && last.kind === "statement" && !hasToken(last, ";") ? operands(last)[0] : last;
  return value && !value.text.endsWith(";") && !/^(return|loop|statement|other)$/.test(value.kind) ? value : undefined;
}

function alterResult(node: Node, syntax: Syntax): Mutation[] {
  const value = returnedBy(node, syntax);
  if (!value || ["null", "number", "string", "boolean"].includes(value.kind)) return [];
  if (/^(undefined|this|self|\.\.\.|(todo|unimplemented|panic)!.*)$/.test(value.text)) return [];
  const definition = enclosing(value, "function");
  const replacement = definition && alteredValue(value, definition, syntax);
  if (!replacement) return [];
  const isNothing = /^(None|null|undefined|void )/.test(replacement);
  const isEarly = node.kind === "return" && node.parent !== bodyOf(definition);
  const rank = (isNothing ? 1.5 : 0) + (isEarly ? 1 : 0);
  return [{ node: value, replacement, rank, description: `altered the result ${quoted(value.text)}` }];
}

function negateConditions(node: Node, { language }: Syntax): Mutation[] {
  return branchesOf(node).flatMap(({ condition, body }) => {
    const bindsName = descendants(condition).some(({ type }) =>
      /^(Let|Declaration|InitDeclarator|Instanceof)/.test(type)
    );
    if (bindsName || (language === "cpp" && condition.text.includes(";"))) return [];
    const isParenthesized = /^(Parenthesized|ConditionClause)/.test(condition.type);
    const inner = isParenthesized ? operands(condition)[0] ?? condition : condition;
    const negated = language === "python" ? `not (${inner.text})` : `!(${inner.text})`;
    const replacement = language === "shell" ? `! { ${inner.text.replace(/;$/, "")}; }` : negated;
    const mayCrash = SAFETY_CHECK.test(inner.text) || descendants(body).some(({ kind }) => kind === "throw");
    return [{ node: inner, replacement, rank: mayCrash ? 4 : 1, description: `negated ${quoted(inner.text)}` }];
  });
}

function isArithmetic(node: Node, { language }: Syntax): boolean {
  const sides = operands(node).map(unwrapped);
  if (sides.some(({ kind }) => kind === "string" || kind === "template" || kind === "list")) return false;
  if (language === "shell") return node.type === "ArithmeticBinary";
  // In Java, `text + 1` is a string.
  const hasNumber = sides.some(({ kind }) => kind === "number") && (language !== "java" || operatorOf(node)[0] !== "+");
  const isReturned = node.parent?.kind === "return" || node.parent?.kind === "statement";
  const definition = enclosing(node, "function");
  const returnsNumber = isReturned && definition !== undefined && NUMBER_TYPE.test(resultTypeOf(definition, language));
  const isPointerDifference = language === "cpp" && operatorOf(node) === "-";
  return hasNumber || (returnsNumber && !isPointerDifference) || (!isTyped(language) && operatorOf(node)[0] !== "+");
}

function otherOperator(node: Node, operator: string, syntax: Syntax): { to?: string; rank: number } {
  if (SWAPS.has(operator)) {
    if (isArithmetic(node, syntax)) return { to: SWAPS.get(operator), rank: 0.5 };
    const mayBeNumbers = ["python", "javascript"].includes(syntax.language) && !/["'`[]/.test(node.text);
    return { to: mayBeNumbers ? SWAPS.get(operator) : undefined, rank: 3 };
  }
  const bindsName = /\b(let|instanceof)\b/.test(node.text);
  if (node.kind === "assign" || bindsName || (operator === "in" && syntax.language !== "python")) return { rank: 0 };
  if (LOGIC.has(operator)) return { to: LOGIC.get(operator), rank: 3.5 };
  const user = ancestors(node).find(({ kind }) => kind !== "group" && kind !== "statement");
  const isNegatedAlready = user?.kind === "if" || user?.kind === "ternary";
  return { to: isNegatedAlready ? undefined : OPPOSITES.get(operator), rank: SAFETY_CHECK.test(node.text) ? 4 : 0.75 };
}

function swapOperator(node: Node, syntax: Syntax): Mutation[] {
  if (node.kind !== "binary" && node.kind !== "assign") return [];
  const [sign, ...others] = node.children.filter(({ kind, text }) => kind === "token" && text !== ";");
  if (!sign || others.length > 0) return [];
  const { to, rank } = otherOperator(node, sign.text, syntax);
  const description = `changed \`${sign.text}\` to \`${to}\` in ${quoted(node.text)}`;
  return to ? [{ node: sign, replacement: to, rank, description }] : [];
}

/** A key, a label, a size or a module's name: another value would not be found, or would not compile. */
function isStructural(literal: Node, { text }: Syntax): boolean {
  const parent = literal.parent!;
  const { kind } = parent;
  const isKey = kind === "index" ||
    ((kind === "pair" || kind === "case") && parent.children.find(isOperand) === literal);
  const before = text.slice(Math.max(0, literal.from - 8), literal.from).trimEnd().at(-1);
  const isSize = kind === "list" ? before === ";" : before === "[";
  const isModule = parent.type === "ExportDeclaration" ||
    (kind === "arguments" && pathOf(parent.parent!) === "require");
  const isLabel = ancestors(literal).some((each) => each.kind === "label" || each.type.endsWith("Pattern"));
  return isKey || isSize || isModule || isLabel || kind === "statement" || parent.type.startsWith("Linkage");
}

function alteredLiteral({ kind, type, text }: Node): string | undefined {
  if (kind === "boolean") return { true: "false", false: "true", True: "False", False: "True" }[text];
  if (kind === "number") {
    // Upwards would overflow a byte at 127 or 255.
    return text.replace(/^(0|[1-9]\d{0,14})(?=$|\.|[a-z]\d)/, (digits) => String(+digits + (+digits < 127 ? 1 : -1)));
  }
  const isText = kind === "string" && !/Char|Rune|Word|HereDoc/.test(type) && !/^(R|b)/.test(text);
  return isText ? text.replace(/("""|'''|["'`])#*$/, "X$&") : undefined;
}

function alterLiteral(node: Node, syntax: Syntax): Mutation[] {
  if (!["boolean", "number", "string"].includes(node.kind)) return [];
  const replacement = alteredLiteral(node);
  const isRustResult = syntax.language === "rust" && node.parent!.kind === "statement";
  if (!replacement || replacement === node.text || (isStructural(node, syntax) && !isRustResult)) return [];
  const holder = ancestors(node).find(({ kind }) => !["group", "unary", "pair", "list", "ternary"].includes(kind))!;
  const isResult = isRustResult || ["return", "function", "case"].includes(holder.kind);
  const isLastResort = node.kind === "string" && holder.kind === "arguments";
  return [changed(node, replacement, isResult ? 1 : isLastResort ? 4 : 2.5)];
}

function alterTemplate(node: Node, { language }: Syntax): Mutation[] {
  if (language === "shell") {
    const printed = node.kind === "call" && /^(echo|printf)$/.test(pathOf(node)) && !node.text.includes(">&2");
    const last = printed ? argumentsOf(node).findLast(({ kind }) => kind !== "other") : undefined;
    return last ? [changed(last, `${last.text}${pathOf(node) === "printf" ? "1" : '"X"'}`, 0)] : [];
  }
  const isPlain = node.kind === "template" && node.parent?.type !== "TaggedTemplateExpression";
  return isPlain
    ? [changed(node, node.text.replace(/("""|'''|["'`])$/, "X$&"), node.parent?.kind === "return" ? 0 : 2.5)]
    : [];
}

const DROPPED: Record<Language, (statement: string) => string> = {
  python: () => "pass",
  javascript: () => ";",
  shell: () => ":",
  // These still use their variables and imports.
  go: (statement) => `if false { ${statement} }`,
  rust: (statement) => `if false { ${statement} }`,
  java: (statement) => `if (false) { ${statement} }`,
  cpp: (statement) => `if (0) { ${statement} }`,
};

function dropStatement(node: Node, { language }: Syntax): Mutation[] {
  const isStatement = node.kind === "statement" || node.kind === "assign" || node.type === "IncDecStatement";
  if (!isStatement || !["block", "case"].includes(node.parent!.kind) || node.parent!.type === "SwitchRule") return [];
  const action = unwrapped(node);
  const definition = enclosing(node, "function");
  if (language === "rust" && !hasToken(node, ";")) return [];
  if (language === "shell" && (["if", "loop"].includes(node.parent!.parent?.kind ?? "") || node.text.includes("<<"))) {
    return [];
  }
  if (!definition && language !== "shell") return [];
  // Without a variable's first value, the code crashes or does not compile.
  const isUpdate = action.kind === "assign" && (operands(action)[0].kind !== "name" || !hasToken(action, "="));
  const isCall = action.kind === "call" &&
    !/^(super|this|panic|local|set|todo|unimplemented|unreachable|true)\b|^:/.test(action.text);
  const setsField = action.kind === "assign" && definition?.type === "ConstructorDeclaration";
  if (setsField || !(isUpdate || isCall || /^(IncDec|Update|Postfix)/.test(action.type))) return [];
  const replacement = DROPPED[language](node.text);
  return [{ node, replacement, rank: 2, description: `dropped ${quoted(node.text)}` }];
}

/** Messages and declarations that tests rarely look at, and the parts of a loop that make it end. */
function isLeftAlone(node: Node): boolean {
  return [node, ...ancestors(node)].some((each) => {
    if (each.kind === "loop") return !contains(operands(each).at(-1) ?? each, node);
    if (each.kind === "call") return /^(log|logger|logging|warnings)\.|^console\.(warn|error|debug)/.test(pathOf(each));
    const isMainGuard = each.kind === "if" && each.text.startsWith("if __name__");
    return isMainGuard || ["throw", "assert", "attribute", "import", "type", "error"].includes(each.kind);
  });
}

const MUTATORS = [alterResult, negateConditions, swapOperator, alterLiteral, alterTemplate, dropStatement];

export function mutationsOf(node: Node, syntax: Syntax): Mutation[] {
  if (!node.parent) return [];
  const mutations = MUTATORS.flatMap((mutator) => mutator(node, syntax));
  if (mutations.length === 0 || isLeftAlone(node)) return [];
  const mayNeverEnd = ancestors(node).some(({ kind, text }) =>
    kind === "loop" && /^(while|until|loop|do|for \{)/.test(text)
  );
  return mutations.map((mutation) => mayNeverEnd ? { ...mutation, rank: mutation.rank + 3 } : mutation);
}
