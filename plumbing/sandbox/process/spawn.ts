import { findCommand } from "../../system/search-path.ts";
import type { InheritedFiles } from "./descriptors.ts";

/** With pipes and no variables, unless the options say otherwise, and no other descriptors than `files`. */
export function spawn(argv: readonly string[], files: InheritedFiles, options: Deno.CommandOptions): Deno.ChildProcess {
  const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
  const command = new Deno.Command(argv[0], { args: argv.slice(1), clearEnv: true, ...pipes, ...options });
  return files.passTo(() => command.spawn());
}

/**
 * In a session of its own, Ctrl-C reaches gil alone, and cannot be mistaken for the command's failure. Deno's own way to
 * that, `detached`, copies this whole process first.
 */
export function spawnApart(
  argv: readonly string[],
  files: InheritedFiles,
  options: Deno.CommandOptions,
): Deno.ChildProcess {
  const setsid = findCommand("setsid", ["/usr/bin", "/bin"]);
  return spawn(setsid ? [setsid, ...argv] : argv, files, { ...options, cwd: "/", detached: !setsid });
}
