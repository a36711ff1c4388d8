import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parse } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { BLOCK, HOSTS } from "../../../../porcelain/workflows/setup/hosts.ts";
import { BLOCK_END, BLOCK_START, INSTRUCTIONS } from "../../../../porcelain/workflows/setup/instructions.ts";
import { seededRuns } from "../../../support/sampling.ts";

const GEMINI = [...HOSTS.gemini.serverAndHooks, ...HOSTS.gemini.instructionImports("/")];
const [CODEX_SERVER] = HOSTS.codex.serverAndHooks;
const SEEDED = seededRuns(400, 4);

function addAll(additions, original) {
  let text = original;
  const traces = additions.map((addition) => {
    const added = addition.add(text);
    text = added.text;
    return JSON.parse(JSON.stringify(added.trace));
  });
  const undo = (edited) => additions.reduceRight((rest, addition, at) => addition.remove(rest, traces[at]), edited);
  return { text, undo };
}

function valueOf(text) {
  const errors = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  assert.deepEqual(errors, [], text);
  return value ?? {};
}

const trivia = fc.array(fc.constantFrom(" ", "\n", "\n  ", "\t", "\r\n", " // 주석, }\n", "/* a,\n] */"), {
  maxLength: 3,
})
  .map((parts) => parts.join(""));
const padded = (text) => fc.tuple(trivia, text, trivia).map((parts) => parts.join(""));

function container(open, close, children) {
  return fc.tuple(children, fc.boolean(), trivia).map(([list, hasTrailingComma, end]) =>
    open + list.join(",") + (hasTrailingComma && list.length > 0 ? "," : "") + end + close
  );
}

function object(members) {
  const texts = Object.entries(members).map(([key, value]) => padded(padded(value).map((text) => `"${key}":${text}`)));
  return container("{", "}", fc.tuple(...texts).chain((all) => fc.shuffledSubarray(all)));
}

const list = (item) => container("[", "]", fc.array(padded(item), { maxLength: 2 }));
const theirs = fc.constantFrom('{"hooks":[{"command":"lint // all"}]}', "{}");
const settings = fc.oneof(
  { weight: 1, arbitrary: trivia },
  {
    weight: 20,
    arbitrary: padded(object({
      size: fc.constantFrom("1.50", "12345678901234567890", '"\\u0041"'),
      mcpServers: object({ other: theirs }),
      hooks: object({ BeforeTool: list(theirs), AfterAgent: list(theirs), AfterTool: list(theirs) }),
      context: object({ fileName: fc.oneof(fc.constant('"RULES.md"'), list(fc.constant('"RULES.md"'))) }),
    })),
  },
);

Deno.test("any JSON settings keep every value and comment, and come back byte for byte", async () => {
  await fc.assert(
    fc.property(settings, (original) => {
      const { text, undo } = addAll(GEMINI, original);
      const [before, after] = [valueOf(original), valueOf(text)];
      assert.ok(GEMINI.every((addition) => addition.isIn(text)));
      assert.deepEqual([after.size, after.mcpServers.other], [before.size, before.mcpServers?.other]);
      assert.deepEqual(after.hooks.BeforeTool.slice(0, -1), before.hooks?.BeforeTool ?? []);
      if (before.context?.fileName) {
        assert.deepEqual(after.context.fileName, [before.context.fileName, "AGENTS.md"].flat());
      }
      assert.deepEqual(text.match(/주석|\/\* a/g), original.match(/주석|\/\* a/g));
      assert.equal(undo(text), original);
    }),
    SEEDED,
  );
});

Deno.test("settings that the host has written out afresh lose only gil's entries", async () => {
  await fc.assert(
    fc.property(settings, fc.constantFrom(0, 4), (original, step) => {
      const { text, undo } = addAll(GEMINI, original);
      const rewritten = { ...valueOf(text), theme: "dark" };
      rewritten.mcpServers.later = {};
      const before = valueOf(original);
      const expected = { ...before, theme: "dark", mcpServers: { ...before.mcpServers, later: {} } };
      assert.deepEqual(valueOf(undo(JSON.stringify(rewritten, null, step))), expected);
    }),
    seededRuns(100, 4),
  );
});

Deno.test("a new entry is laid out as its neighbours are", () => {
  const [server] = HOSTS.claude.serverAndHooks;
  assert.equal(
    server.add('{\r\n\t"mcpServers": {\r\n\t\t"a": {} // ours\r\n\t}\r\n}').text,
    '{\r\n\t"mcpServers": {\r\n\t\t"a": {}, // ours\r\n\t\t"gil": {\r\n\t\t\t"command": "gil",\r\n\t\t\t"args": [\r\n' +
      '\t\t\t\t"mcp"\r\n\t\t\t]\r\n\t\t}\r\n\t}\r\n}',
  );
});

Deno.test("of a key given twice, the one that the host reads gets the entry", () => {
  const { text } = HOSTS.claude.serverAndHooks[0].add('{"mcpServers": {"a": 1}, "mcpServers": {"b": 2}}');
  assert.deepEqual(Object.keys(JSON.parse(text).mcpServers), ["b", "gil"]);
});

Deno.test("any text comes back byte for byte, and what was written below the block stays on its own line", async () => {
  const prose = fc.array(fc.constantFrom("규칙", " ", "\n", "\r\n", "# a"), { maxLength: 6 }).map((all) =>
    all.join("")
  );
  await fc.assert(
    fc.property(prose, (original) => {
      const { text, undo } = addAll([BLOCK], original);
      assert.ok(text.startsWith(original) && text.replaceAll("\r", "").endsWith(INSTRUCTIONS));
      assert.equal(undo(text), original);
      const later = undo(`${text}Later\n`);
      assert.ok(later.startsWith(original) && /(^|\n)Later\n$/.test(later) && !later.includes("gil"), later);
    }),
    SEEDED,
  );
});

Deno.test("the block is found after git has changed its line endings, and is short", () => {
  const { text, undo } = addAll([BLOCK], "Ours\n");
  assert.equal(undo(text.replaceAll("\n", "\r\n")), "Ours\r\n");
  assert.ok(INSTRUCTIONS.length < 1000 && INSTRUCTIONS.startsWith(BLOCK_START) && INSTRUCTIONS.includes(BLOCK_END));
});

Deno.test("TOML keeps its settings and comments, and comes back byte for byte", () => {
  for (
    const original of [
      "",
      "# ours",
      'model = "m" # ours\r\n\r\n[mcp_servers.other]\r\ncommand = "x"\r\n',
      'mcp_servers.other.command = "x"\nlarge = 9007199254740993\n',
      'text = """\n[mcp_servers.gil]\n"""\n',
    ]
  ) {
    assert.equal(CODEX_SERVER.isIn(original), false);
    const { text, undo } = addAll([CODEX_SERVER], original);
    const { command, args, tool_timeout_sec, env_vars } = parseToml(text, { integersAsBigInt: true }).mcp_servers.gil;
    assert.deepEqual([command, args, tool_timeout_sec], ["gil", ["mcp"], 3600n]);
    assert.ok(env_vars.includes("XDG_STATE_HOME") && text.startsWith(original));
    assert.equal(undo(text), original);
    assert.equal(undo(`${text}enabled = false\n`), undefined);
  }
});
