/** Rust keeps unit tests in the same file as the code. */
import { parse } from "./parse.ts";
import { compactText } from "./shapes.ts";
import type { Node } from "./tree.ts";

const TEST_ATTRIBUTE = /^#\[(cfg\((all\(([^()]*,)?)?test[,)]|(\w+::)*(test|rstest|test_case)\b)/;
const DOC_COMMENT = /^[ \t]*\/(\/\/(?!\/)|\*\*)/m;

export function isRustTestItem(node: Node): boolean {
  if (node.type !== "AttributeItem") return false;
  return node.children.some((child) => child.kind === "attribute" && TEST_ATTRIBUTE.test(compactText(child)));
}

/** Splits Rust source into its top-level test items, each with its attributes and doc comments, and everything else. */
export async function splitRustTests(source: string): Promise<{ code: string; tests: string[] }> {
  const syntax = source.includes("test") ? await parse({ path: "lib.rs", text: source }) : undefined;
  const tests: string[] = [];
  let code = "";
  let copied = 0;
  let previousEnd = 0;
  for (const item of syntax?.root.children ?? []) {
    if (isRustTestItem(item)) {
      const comment = DOC_COMMENT.exec(source.slice(previousEnd, item.from));
      const start = comment ? previousEnd + comment.index : item.from;
      code += source.slice(copied, start);
      tests.push(source.slice(start, item.to));
      copied = item.to;
    }
    previousEnd = item.to;
  }
  return { code: code + source.slice(copied), tests };
}
