/** Syncs SQLite's log off this thread, so that a supervisor can tend other processes meanwhile. */
export class LogSync implements Disposable {
  /** Kept open, because the system reports a failed write only once to each open file. SQLite holds no lock on it. */
  #log?: Deno.FsFile;
  #last: Promise<void> = Promise.resolve();
  #isBehind = false;
  #isQueued = false;

  constructor(private readonly path: string) {}

  noteCommit(): void {
    this.#isBehind = true;
  }

  /** Callers who arrive during one sync share the next. After a failure nothing is certain, so all later ones fail. */
  catchUp(): Promise<void> {
    if (this.#isBehind && !this.#isQueued) {
      this.#isQueued = true;
      this.#last = this.#last.then(() => {
        this.#isBehind = this.#isQueued = false;
        return (this.#log ??= Deno.openSync(this.path, { write: true })).syncData();
      });
    }
    return this.#last;
  }

  [Symbol.dispose](): void {
    this.#log?.close();
  }
}
