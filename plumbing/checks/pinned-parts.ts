import * as toml from "smol-toml";
import { isTable, type Table, valueAt } from "../base/config-formats.ts";
import { splitRustTests } from "../source/rust-tests.ts";

/** A file of which only a part is pinned, because the rest is code or a list of dependencies. */
export interface PartlyPinned {
  readonly role: "test" | "runner";
  /** `text` with its part replaced by that of `donor`, or undefined if the two parts are the same. Throws if either is malformed. */
  graft(text: string, donor: string | undefined): Promise<string | undefined> | string | undefined;
  holdsTests?(text: string): Promise<boolean>;
  /** Whether `text` has the whole part of `pinned` unchanged, where it is harmless to have more. */
  onlyAdds?(text: string, pinned: string): Promise<boolean>;
}

function setAt(table: Table, [key, ...rest]: readonly string[], value: unknown): void {
  if (rest.length > 0) setAt(isTable(table[key]) ? table[key] : table[key] = {}, rest, value);
  else if (value === undefined) delete table[key];
  else table[key] = value;
}

interface Format {
  parse(text: string): Table;
  stringify(table: Table): string;
}

function keysOf(format: Format, paths: readonly string[]): PartlyPinned {
  return {
    role: "runner",
    graft(text: string, donor: string | undefined): string | undefined {
      const [own, given] = [format.parse(text), donor === undefined ? {} : format.parse(donor)];
      const differing = paths.map((path) => path.split(".")).filter((keys) => {
        return JSON.stringify(valueAt(own, ...keys)) !== JSON.stringify(valueAt(given, ...keys));
      });
      for (const keys of differing) setAt(own, keys, valueAt(given, ...keys));
      return differing.length > 0 ? format.stringify(own) : undefined;
    },
  };
}

const json: Format = { parse: JSON.parse, stringify: (table) => `${JSON.stringify(table, null, 2)}\n` };

const pom: PartlyPinned = {
  role: "runner",
  // The XML library takes longer to load than a sandbox takes to start.
  graft: async (text, donor) => (await import("./pom.ts")).graftPom(text, donor),
};

const rust: PartlyPinned = {
  role: "test",
  async graft(text: string, donor: string | undefined): Promise<string | undefined> {
    const own = await splitRustTests(text);
    const given = (await splitRustTests(donor ?? "")).tests.join("\n\n");
    return own.tests.join("\n\n") === given ? undefined : `${own.code}\n${given}\n`;
  },
  holdsTests: async (text) => (await splitRustTests(text)).tests.length > 0,
  async onlyAdds(text: string, pinned: string): Promise<boolean> {
    const { tests } = await splitRustTests(text);
    return (await splitRustTests(pinned)).tests.every((test) => tests.includes(test));
  },
};

const CARGO_TARGETS = ["test", "package.autotests", "lib.test", "lib.doctest", "lib.harness"];
const CARGO_MEMBERS = ["workspace.members", "workspace.default-members", "workspace.exclude"];

const BY_NAME: ReadonlyMap<string, PartlyPinned> = new Map([
  ["package.json", keysOf(json, ["scripts", "workspaces", "jest", "mocha", "ava", "tap", "nyc", "c8"])],
  ["deno.json", keysOf(json, ["tasks", "test", "exclude"])],
  ["composer.json", keysOf(json, ["scripts"])],
  ["pyproject.toml", keysOf(toml, ["tool.pytest", "tool.tox", "tool.coverage"])],
  ["Cargo.toml", keysOf(toml, [...CARGO_TARGETS, ...CARGO_MEMBERS])],
  ["pom.xml", pom],
]);

export function pinnedPartOf(name: string): PartlyPinned | undefined {
  return name.endsWith(".rs") ? rust : BY_NAME.get(name);
}
