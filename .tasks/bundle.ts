/** Turns the source into plain JavaScript that starts quickly. */
import { globSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { deno } from "./deno.ts";
import { noticesFor } from "./notices.ts";

/** The scripts that run in a `Worker`. Each is bundled whole, under its own name. */
const WORKERS = "plumbing/*/{read,list,watch,index}-worker.ts";
/** What agents run all the time. Nearly every other command needs most of the same code. */
const FREQUENT = /^(main|(status|help|context)-\w+)\.js$/;
const STATIC_IMPORT = /^(?:import|import .* from|\} from) "\.\/([^"]+)";$/gm;
/** V8 then compiles all of a script before Deno caches it, instead of compiling each function in every process. */
const EAGER = "//# allFunctionsCalledOnLoad\n";

function scriptsIn(folder: string): string[] {
  return Array.from(Deno.readDirSync(folder), ({ name }) => name).sort();
}

function rewrite(folder: string, change: (code: string, name: string) => string): void {
  for (const name of scriptsIn(folder)) {
    Deno.writeTextFileSync(`${folder}/${name}`, change(Deno.readTextFileSync(`${folder}/${name}`), name));
  }
}

function isChunk(name: string): boolean {
  return name.startsWith("chunk-");
}

function frequentChunks(folder: string): string[] {
  const reached = new Set(scriptsIn(folder).filter((name) => FREQUENT.test(name)));
  for (const name of reached) {
    for (const [, imported] of Deno.readTextFileSync(`${folder}/${name}`).matchAll(STATIC_IMPORT)) {
      reached.add(imported);
    }
  }
  return [...reached].filter(isChunk);
}

/** Before it starts, Deno reads every module that a literal `import()` names, which would be every command's. */
function withHiddenImports(code: string): string {
  return code.replace(/\bimport\(("\.\/[^"]+")\)/g, "import(String($1))");
}

/**
 * Once any library calls `require`, the bundler has every command import `node:module`, which takes as long as an
 * empty program does. All that is left to require in a bundle is the runtime's own modules.
 */
function withLazyRequire(code: string): string {
  const shim = /^import \{ createRequire as (\w+) \} from "node:module";\nvar __require = \1\(import\.meta\.url\);$/m;
  return code.replace(shim, "var __require = (name) => process.getBuiltinModule(name);");
}

/** A frequent command is a few lines beyond the shared chunk, and an `import()` costs Deno more than they do. */
function withFrequentCommands(main: string): string {
  const imports: string[] = [];
  const code = main.replace(/\bimport\("\.\/([^"]+)"\)/g, (call, name) => {
    if (!FREQUENT.test(name)) return call;
    const binding = `frequent${imports.length}`;
    imports.push(`import * as ${binding} from "./${name}";\n`);
    return binding;
  });
  return imports.join("") + code;
}

/** Deno's own `node:path` and `node:util` load fifty modules, which is a fifth of the time that `gil status` takes. */
function importMapWithStandIns(): string {
  const { imports } = JSON.parse(Deno.readTextFileSync("deno.json"));
  // Outside deno.json, Deno 2.7 needs a package's subpaths spelled out.
  for (const [name, target] of Object.entries<string>(imports)) imports[`${name}/`] = `${target.replace(":", ":/")}/`;
  imports["node:path"] = import.meta.resolve("./stand-ins/path.js");
  imports["node:util"] = import.meta.resolve("./stand-ins/util.cjs");
  return `data:application/json,${encodeURIComponent(JSON.stringify({ imports }))}`;
}

function split(output: string, ...rest: string[]): Promise<void> {
  return deno("bundle", "--quiet", "--code-splitting", "--outdir", output, ...rest);
}

/**
 * The bundler makes a chunk for each set of commands that share code, which leaves a frequent command some fifty files
 * to load. So every command is made to import those chunks, and a second pass joins them.
 */
async function bundleProgram(output: string): Promise<void> {
  const parts = `${output}-parts`;
  // Deno 2.7 needs the flag for text imports.
  await split(
    parts,
    "--unstable-raw-imports",
    `--import-map=${importMapWithStandIns()}`,
    "porcelain/main.ts",
    "porcelain/mod.ts",
  );
  const notices = noticesFor(scriptsIn(parts).map((name) => Deno.readTextFileSync(`${parts}/${name}`)).join("\n"));
  const imports = frequentChunks(parts).map((name) => `import "./${name}";\n`).join("");
  rewrite(parts, (code, name) => withLazyRequire(isChunk(name) ? code : imports + code));
  rewrite(parts, (code, name) => (name === "main.js" ? withFrequentCommands(code) : code));
  await split(output, "--no-config", `${parts}/main.js`, `${parts}/mod.js`);
  rmSync(parts, { recursive: true });

  const frequent = frequentChunks(output);
  rewrite(output, (code, name) => (frequent.includes(name) ? EAGER : "") + withHiddenImports(code));
  Deno.writeTextFileSync(`${output}/NOTICES`, notices);
}

export async function bundle(output: string): Promise<void> {
  await bundleProgram(output);
  const workers = globSync(WORKERS).map((source) => ({ source, script: `${output}/${basename(source, ".ts")}.js` }));
  await Promise.all(
    workers.map(({ source, script }) =>
      deno("bundle", "--quiet", "--output", script, `--import-map=${importMapWithStandIns()}`, source)
    ),
  );
}
