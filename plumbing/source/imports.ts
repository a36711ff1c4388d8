/** Which modules a file imports, and under which names. */
import { memoized } from "./parse.ts";
import { argumentsOf, isAssignment, pathOf, stringValue, targetsByValue } from "./shapes.ts";
import { leaves, type Node, operands, type Syntax } from "./tree.ts";

interface Import {
  readonly module: string;
  /** Each local name, with the dotted path that it stands for. */
  readonly names: readonly (readonly [string, string])[];
}

/** `a.b` and `c` in `a.b as c`. */
function clausesOf(tokens: readonly Node[]): { path: string; alias?: string }[] {
  const words = tokens.map(({ text }) => text === "as" ? " " : text).filter((text) => !/^([(){};]|static)$/.test(text));
  return words.join("").split(",").filter((clause) => clause !== "").map((clause) => {
    const [path, alias] = clause.split(" ");
    return { path, alias };
  });
}

function importsOfStatement(node: Node): Import[] {
  const tokens = leaves(node);
  const specifier = tokens.find(({ kind }) => kind === "string");
  if (specifier) {
    const module = stringValue(specifier);
    const names = tokens.filter(({ type }) => type === "VariableDefinition").map((name) => {
      const isMember = name.parent!.type === "ImportGroup";
      return [name.text, module.replace(/^node:/, "") + (isMember ? `.${name.text}` : "")] as const;
    });
    return [{ module, names }];
  }
  const keyword = tokens.findIndex(({ text }) => text === "import" || text === "use");
  const clauses = clausesOf(tokens.slice(keyword + 1));
  if (tokens[0].text !== "from") {
    return clauses.map(({ path, alias }) => {
      const [first] = path.split(".");
      return { module: path, names: [alias ? [alias, path] : [first, first]] };
    });
  }
  const module = tokens.slice(1, keyword).map(({ text }) => text).join("");
  return [{ module, names: clauses.map(({ path, alias }) => [alias ?? path, `${module}.${path}`]) }];
}

function importsOf(node: Node): Import[] {
  if (node.kind === "import") return importsOfStatement(node);
  if (node.children[0]?.text === "#include") {
    return node.children.slice(1, 2).map(({ text }) => ({ module: text.slice(1, -1), names: [] }));
  }
  const isLoad = node.kind === "call" && /^(require|__import__|importlib\.import_module|source|\.)$/.test(pathOf(node));
  const [specifier] = node.type === "DynamicImport" ? operands(node) : isLoad ? argumentsOf(node) : [];
  if (specifier?.kind !== "string" && specifier?.kind !== "template") return [];
  const module = stringValue(specifier);
  const holder = node.parent?.kind === "group" ? node.parent : node;
  const target = isAssignment(holder.parent!) ? targetsByValue(holder.parent!).get(holder) : undefined;
  const path = module.replace(/^node:/, "");
  if (target?.kind === "name") return [{ module, names: [[target.text, path]] }];
  const members = target?.type === "ObjectPattern" ? leaves(target).filter(({ kind }) => kind === "name") : [];
  return [{ module, names: members.map(({ text }) => [text, `${path}.${text}`]) }];
}

/** The modules that an import statement, a call such as `require`, or `#include` names. */
export function importedBy(node: Node): string[] {
  return importsOf(node).map(({ module }) => module);
}

export const importedNames: (syntax: Syntax) => ReadonlyMap<string, string> = memoized((syntax) => {
  return new Map(syntax.nodes.flatMap(importsOf).flatMap(({ names }) => names));
});

/** The dotted path of a name or member, starting from the module that it was imported from. */
export function fullPathOf(node: Node, syntax: Syntax): string {
  const path = pathOf(node).replace(/^(globalThis|global|window)\./, "");
  const [first] = path.split(".", 1);
  return (importedNames(syntax).get(first) ?? first) + path.slice(first.length);
}
