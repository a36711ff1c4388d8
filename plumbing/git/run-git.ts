import { encode } from "../base/text.ts";

export interface GitOptions {
  readonly input?: string | Uint8Array;
  readonly env?: Readonly<Record<string, string>>;
}

/** The repository's own hooks and monitor must not run, and its replacement objects must not stand in for real ones. */
const NO_REPOSITORY_CODE = ["--no-replace-objects", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

/** A split index would leave its shared part in the repository, and a sparse one would hide paths. */
const PLAIN_INDEX = ["-c", "core.splitIndex=false", "-c", "index.sparse=false"];

function spawn(folder: string, args: readonly string[], env: GitOptions["env"]): Deno.ChildProcess | undefined {
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) =>
    !/^GIT_(DIR|WORK_TREE|INDEX_FILE)$/.test(name)
  );
  const options = {
    args: [...NO_REPOSITORY_CODE, ...PLAIN_INDEX, "-C", folder, ...args],
    clearEnv: true,
    env: { ...Object.fromEntries(inherited), ...env },
  };
  try {
    return new Deno.Command("git", { ...options, stdin: "piped", stdout: "piped", stderr: "piped" }).spawn();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound || error instanceof Deno.errors.PermissionDenied)) throw error;
  }
}

/** Undefined if git is not installed. */
export async function runGit(
  folder: string,
  args: readonly string[],
  { input = "", env }: GitOptions = {},
): Promise<Deno.CommandOutput | undefined> {
  const child = spawn(folder, args, env);
  if (!child) return undefined;
  const bytes = typeof input === "string" ? encode(input) : input;
  // A git that fails early closes the pipe, and its status says why.
  const fed = ReadableStream.from([bytes]).pipeTo(child.stdin).catch(() => {});
  const [output] = await Promise.all([child.output(), fed]);
  return output;
}
