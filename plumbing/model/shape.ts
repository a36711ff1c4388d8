import type { JsonSchema } from "@valibot/to-json-schema";

/** A JSON Schema as one would write it for a reader, in about a third of the tokens. */
export function shapeOf(schema: JsonSchema): string {
  const describe = (part: unknown): string => shapeOf(part as JsonSchema);
  if (schema.anyOf) return schema.anyOf.map(describe).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.type === "array") return `[${describe(schema.items)}]`;
  if (schema.type !== "object") return String(schema.type);
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) =>
    `"${name}"${schema.required?.includes(name) ? "" : "?"}: ${describe(field)}`
  );
  return `{${fields.join(", ")}}`;
}
