/** Where each test runner and checker keeps its settings. */
import type { RunnerName } from "../../runners/test-result.ts";
import type { Run } from "../trace/outcome.ts";
import type { KeyRules } from "./setting.ts";

export interface Tool extends KeyRules {
  readonly name: string;
  /** Matches a program's name, followed by a space and its first argument. */
  readonly command: RegExp;
  readonly runner?: RunnerName;
  /** Files that are wholly its settings, by the end of their path. */
  readonly files?: RegExp;
  /** Its part of files that tools share: the keys above it, or for an INI file the start of its sections' names. */
  readonly parts?: Readonly<Record<string, readonly string[]>>;
  /** The options that name a file of settings. */
  readonly options?: readonly string[];
  /** Whether it also reads settings from the folders below the one that it runs in. */
  readonly readsBelow?: boolean;
}

const CONFIG = ["-c", "--config"];

function python(name: string, files?: RegExp, section: string = name): Tool {
  return {
    name,
    command: new RegExp(`^${name} `),
    files,
    parts: { "pyproject.toml": ["tool", name], "setup.cfg": [section], "tox.ini": [section] },
    options: ["--config", "--config-file", "--rcfile"],
  };
}

/** A tool that takes `NAME.config.js`, `.NAMErc` and the like, or a key of `package.json`. */
function javascript(name: string, key: string = name): Tool {
  return {
    name,
    command: new RegExp(`^_?${name} `),
    files: new RegExp(`^(${name}\\.config\\.\\w+|\\.${name}(rc(\\.\\w+)?|ignore)|${name}\\.(jsonc?|opts))$`),
    parts: { "package.json": [key] },
    options: CONFIG,
  };
}

export const TOOLS: readonly Tool[] = [
  {
    ...python("pytest", /^\.?pytest\.(ini|toml)$/),
    command: /^(pytest|py\.test) /,
    runner: "pytest",
    parts: { "pyproject.toml": ["tool", "pytest"], "setup.cfg": ["tool:pytest"], "tox.ini": ["pytest"] },
    options: ["-c", "--config-file"],
    ignored: /^(markers|minversion|required_plugins|(log|junit|verbosity)_\w+|console_output_style|cache_dir)$/,
    growing: /^(testpaths|python_(files|classes|functions))$/,
    readsBelow: true,
  },
  { name: "unittest", command: /^unittest /, runner: "unittest" },
  { ...python("mypy", /^\.?mypy\.ini$/), growing: /^(files|packages|modules)$/ },
  { ...python("pyright", /^pyrightconfig\.json$/), command: /^(based)?pyright /, growing: /^include$/ },
  { ...python("ruff", /^\.?ruff\.toml$/), growing: /^(extend-)?select$/, readsBelow: true },
  python("flake8", /^\.flake8$/),
  python("pylint", /^\.?pylintrc(\.toml)?$/),
  python("black"),
  python("isort", /^\.isort\.cfg$/),
  { ...python("coverage", /^\.coveragerc$/), command: /^coverage report/ },
  {
    ...python("tox", /^tox\.(ini|toml)$/),
    parts: { "pyproject.toml": ["tool", "tox"] },
    ignored: /^(deps|description|env_?list)$/,
  },
  { name: "nox", command: /^nox /, files: /^noxfile\.py$/ },

  { name: "node", command: /^node --test/, runner: "node", files: /^node\.config\.json$/ },
  {
    ...javascript("jest"),
    runner: "jest",
    ignored: /^(verbose|displayName|coverage(Reporters|Directory))$/,
    readsBelow: true,
  },
  { ...javascript("vitest"), runner: "vitest", files: /^vitest\.(config|workspace|projects)\.\w+$/, readsBelow: true },
  { ...javascript("mocha"), runner: "mocha", ignored: /^(reporter|color|slow|diff)$/, growing: /^spec$/ },
  ...[
    "ava",
    "tap",
    "jasmine",
    "playwright",
    "cypress",
    "prettier",
    "biome",
    "oxlint",
    "standard",
    "xo",
    "tsd",
    "c8",
    "nyc",
  ]
    .map((name) => ({ ...javascript(name), ignored: /^reporter$/ })),
  { ...javascript("eslint", "eslintConfig"), readsBelow: true },
  {
    name: "TypeScript",
    command: /^(tsc|vue-tsc|tsgo) /,
    ignored:
      /^(outDir|declaration(Map|Dir)?|(inline)?[sS]ource(Map|s)|removeComments|incremental|tsBuildInfoFile|pretty|newLine|display)$/,
    growing: /^(files|include|references)$/,
  },
  {
    name: "Deno",
    command: /^deno test/,
    runner: "deno",
    parts: { "deno.json": ["test"], "deno.jsonc": ["test"] },
    growing: /^include$/,
  },
  {
    name: "Deno's type checker",
    command: /^deno (test|check)/,
    parts: { "deno.json": ["compilerOptions"], "deno.jsonc": ["compilerOptions"] },
  },
  { name: "Deno's linter", command: /^deno lint/, parts: { "deno.json": ["lint"], "deno.jsonc": ["lint"] } },
  { name: "Bun", command: /^bun test/, parts: { "bunfig.toml": ["test"] } },

  { name: "Go", command: /^(go (test|vet)|gotestsum )/, runner: "go" },
  { name: "golangci-lint", command: /^golangci-lint /, files: /^\.golangci\.\w+$/, options: CONFIG },
  {
    name: "Cargo",
    command: /^cargo (test|nextest)/,
    runner: "cargo",
    files: /^\.config\/nextest\.toml$/,
    readsBelow: true,
  },
  {
    name: "Clippy",
    command: /^cargo clippy/,
    files: /^\.?clippy\.toml$/,
    parts: { "Cargo.toml": ["lints"] },
    readsBelow: true,
  },
  {
    name: "Maven",
    command: /^mvnw? /,
    runner: "surefire",
    files: /^(mvnw|\.mvn\/(maven|jvm)\.config|junit-platform\.properties|testng\.xml)$/,
    readsBelow: true,
  },
  {
    name: "Gradle",
    command: /^gradlew? /,
    runner: "gradle",
    files: /^(gradlew|junit-platform\.properties|testng\.xml)$/,
    readsBelow: true,
  },
  { name: "CTest", command: /^ctest /, runner: "ctest", files: /^CTestCustom\.cmake(\.in)?$/, readsBelow: true },

  { name: "RSpec", command: /^rspec /, files: /^\.rspec$/ },
  { name: "Rake", command: /^rake /, files: /^Rakefile$/ },
  {
    name: "PHPUnit",
    command: /^phpunit /,
    files: /^phpunit(\.dist)?\.xml(\.dist)?$/,
    options: ["-c", "--configuration"],
  },
  { name: "Composer", command: /^composer /, parts: { "composer.json": ["scripts"] } },
  { name: "just", command: /^just /, files: /^\.?[Jj]ustfile$/ },
  { name: "Task", command: /^task /, files: /^[Tt]askfile\.ya?ml$/ },
  { name: "Bats", command: /^bats / },
  { name: "ShellCheck", command: /^shellcheck /, files: /^\.shellcheckrc$/ },
];

export function isRunOf({ command }: Tool, { program, args }: Run): boolean {
  return command.test(`${program.replace(/^\.\//, "")} ${args.find((arg) => !arg.startsWith("+")) ?? ""}`);
}

export function isKnownTool(run: Run): boolean {
  return TOOLS.some((tool) => isRunOf(tool, run));
}
