import { decode, encode } from "../../../plumbing/base/text.ts";
import { refuse } from "./refusals.ts";

export interface GitCall {
  readonly input?: string | Uint8Array;
  /** What to say in place of "git failed". */
  readonly failure?: string;
  readonly env?: Readonly<Record<string, string>>;
}

/** The repository's own hooks and monitor must not run, and its replacement objects must not stand in for real ones. */
const NO_REPOSITORY_CODE = ["--no-replace-objects", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

/** A split index would leave its shared part in the repository, and a sparse one would hide paths. */
const PLAIN_INDEX = ["-c", "core.splitIndex=false", "-c", "index.sparse=false"];

function spawn(folder: string, args: readonly string[], env: GitCall["env"]): Deno.ChildProcess {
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
  } catch {
    throw refuse("no-git", "Publishing needs git, and there is none on PATH.", "Install git, or use: gil run apply");
  }
}

/** What git printed, without its last newline. */
export async function git(folder: string, args: readonly string[], call: GitCall = {}): Promise<string> {
  const { input = "", env, failure = "git failed" } = call;
  const child = spawn(folder, args, env);
  const fed = ReadableStream.from([typeof input === "string" ? encode(input) : input]).pipeTo(child.stdin).catch(
    () => {},
  );
  const [{ success, stdout, stderr }] = await Promise.all([child.output(), fed]);
  if (success) return decode(stdout).replace(/\n$/, "");
  throw refuse(
    "cannot-publish",
    `${failure}: ${decode(stderr).trim()}`,
    "Remove that cause, then run the command again.",
  );
}
