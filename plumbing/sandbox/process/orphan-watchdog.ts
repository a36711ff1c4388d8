import { InheritedFiles } from "./descriptors.ts";
import { spawnApart } from "./spawn.ts";

/** Its input closes when gil ends. Only the first line of the list is current. */
const SCRIPT = 'read -r _; read -r groups < "/proc/self/fd/$1" && [ -n "$groups" ] && kill -s KILL -- $groups';

/**
 * Ends the sandboxes that are still starting when gil dies. bubblewrap arms `--die-with-parent` an instant before it lets
 * its own child go on, and if it is killed in between, that child sleeps for ever.
 */
class Watchdog {
  readonly #files = new InheritedFiles();
  readonly #list = this.#files.add("");
  readonly #starting = new Set<number>();
  /** Kept, so that its input is never collected and closed. */
  readonly #process: Deno.ChildProcess;

  constructor() {
    this.#process = spawnApart(["/bin/sh", "-c", SCRIPT, "gil-watchdog", this.#list], this.#files, {
      stdout: "null",
      stderr: "null",
    });
    this.#process.unref();
  }

  /** The process leads a group, which is gil's own for as long as its pipes are open. */
  watch({ pid }: Deno.ChildProcess): Disposable {
    this.#starting.add(pid);
    this.#tell();
    return {
      [Symbol.dispose]: () => {
        this.#starting.delete(pid);
        this.#tell();
      },
    };
  }

  #tell(): void {
    this.#files.write(this.#list, `${Array.from(this.#starting, (pid) => -pid).join(" ")}\n`);
  }
}

let shared: Watchdog | undefined;

/** One serves all the sandboxes of this thread. */
export function watchdog(): Watchdog {
  return shared ??= new Watchdog();
}
