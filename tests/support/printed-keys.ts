/** What the commands can print as JSON, read from the types of the source so that rare keys are found too. */
import { globSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { REPOSITORY } from "./project.ts";

const COMMANDS = globSync(join(REPOSITORY, "{porcelain/surfaces/cli,plumbing/commands}/**/*.ts"));
const VALIBOT = fileURLToPath(import.meta.resolve("valibot")).replace(/\.mjs$/, ".d.mts");

const program = ts.createProgram(COMMANDS, {
  strict: true,
  lib: ["lib.esnext.d.ts"],
  types: [],
  module: ts.ModuleKind.Preserve,
  paths: { valibot: [VALIBOT] },
});
const checker = program.getTypeChecker();

interface Key {
  readonly path: readonly string[];
  readonly declaration: ts.Declaration;
}

function printedTypes(node: ts.Node): ts.Type[] {
  const isPrint = ts.isCallExpression(node) && /\bout\.(json|result)$/.test(node.expression.getText());
  const found = isPrint ? [checker.getTypeAtLocation(node.arguments[0])] : [];
  ts.forEachChild(node, (child) => void found.push(...printedTypes(child)));
  return found;
}

/** The properties of a value, or of each of its items. A branded string has none. */
function propertiesOf(type: ts.Type): ts.Symbol[] {
  if (type.isUnion()) return type.types.flatMap(propertiesOf);
  if (checker.isArrayType(type) || checker.isTupleType(type)) return propertiesOf(type.getNumberIndexType()!);
  const parts = type.isIntersection() ? type.types : [type];
  return parts.every(({ flags }) => flags & ts.TypeFlags.Object) ? type.getProperties() : [];
}

function keysOf(type: ts.Type, around: readonly string[]): Key[] {
  return propertiesOf(type).flatMap((property) => {
    const path = [...around, property.name];
    return [{ path, declaration: property.declarations![0] }, ...keysOf(checker.getTypeOfSymbol(property), path)];
  });
}

/** For each value that a command prints, its keys: the `path` to each, and the `declaration` that it comes from. */
export function printedKeys(): Key[][] {
  return COMMANDS.flatMap((file) => printedTypes(program.getSourceFile(file)!)).map((type) => keysOf(type, []));
}
