/**
 * Makes single executables, with the Manual inside, and a list of their checksums.
 * Usage: deno task compile [--all | --target TARGET...]
 * With no flag it makes `dist/gil` for this machine. Otherwise it makes `dist/release/gil-TARGET` for each target.
 */
import { rmSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { sha256 } from "../plumbing/store/id.ts";
import { build, SCRIPTS } from "./build.ts";
import { deno } from "./deno.ts";

const RELEASE = "dist/release";
const SYSTEMS = ["unknown-linux-gnu", "apple-darwin", "pc-windows-msvc"];
const TARGETS = SYSTEMS.flatMap((system) => [`x86_64-${system}`, `aarch64-${system}`]);

function refuseUsage(problem: string): never {
  console.error(`${problem}\nUsage: deno task compile [--all | --target TARGET...]\nTargets: ${TARGETS.join(", ")}`);
  Deno.exit(2);
}

function chosenTargets(): string[] {
  try {
    const options = { all: { type: "boolean" }, target: { type: "string", multiple: true } } as const;
    const { all, target = [] } = parseArgs({ args: Deno.args, options }).values;
    const unknown = target.find((each) => !TARGETS.includes(each));
    if (unknown !== undefined) refuseUsage(`There is no target "${unknown}".`);
    return all ? TARGETS : [...new Set(target)];
  } catch (error) {
    refuseUsage((error as Error).message);
  }
}

/** Returns the executable's path. */
async function compile(stem: string, target: string): Promise<string> {
  const output = target.includes("windows") ? `${stem}.exe` : stem;
  await deno(
    ...["compile", "--allow-all", "--no-config", "--no-lock", "--no-check", "--no-npm", "--quiet"],
    ...["--include", "dist/manual", "--include", SCRIPTS],
    ...["--target", target, "--output", output, `${SCRIPTS}/main.js`],
  );
  return output;
}

/** In the form that `sha256sum --check` reads, run in the same folder. */
function writeChecksums(list: string, executables: readonly string[]): void {
  const lines = executables.map((path) => `${sha256(Deno.readFileSync(path))}  ${basename(path)}\n`);
  Deno.writeTextFileSync(list, lines.join(""));
  console.log([...executables, list].join("\n"));
}

const targets = chosenTargets();
await build();
if (targets.length === 0) {
  writeChecksums("dist/SHA256SUMS", [await compile("dist/gil", Deno.build.target)]);
} else {
  rmSync(RELEASE, { recursive: true, force: true });
  const executables: string[] = [];
  for (const target of targets) executables.push(await compile(`${RELEASE}/gil-${target}`, target));
  Deno.copyFileSync(`${SCRIPTS}/NOTICES`, `${RELEASE}/NOTICES`);
  writeChecksums(`${RELEASE}/SHA256SUMS`, executables);
}
