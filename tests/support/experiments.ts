import assert from "node:assert/strict";
import { readEvents } from "../../plumbing/journal/read.ts";
import type { NewEvent } from "../../plumbing/journal/stream.ts";
import { scanFolder } from "../../plumbing/scan/scan.ts";
import { findStore, type Place } from "../../plumbing/store/store.ts";
import * as gil from "../../porcelain/mod.ts";
import { type Files, Project } from "./project.ts";
import { conclusion, DEFINE, HANDOFF, INTERVIEW, type Report, VERIFY } from "./reports.ts";

/** A program with a fault, and a test that finds it. */
export const CHECK = "sh tests/all.sh";
export const BROKEN = {
  "double.sh": "echo $(($1 + 2))\n",
  "tests/all.sh": 'for test in tests/*.t; do sh "$test" || exit 1; done\n',
  "tests/three.t": '[ "$(sh double.sh 3)" = 6 ] || { echo "3 did not give 6"; exit 1; }\n',
};
export const FIX = { "double.sh": "echo $(($1 * 2))\n" };
export const WRONG_FIX = { "double.sh": "echo $(($1 * 3))\n" };
export const GUTTED = { "tests/three.t": "exit 0\n" };
export const NEW_TEST = '[ "$(sh double.sh 5)" = 10 ] || exit 1\n';
/** The same fault, with tests that do not notice it. */
export const UNNOTICED = { ...BROKEN, "tests/three.t": '[ "$(sh double.sh 2)" = 4 ] || exit 1\n' };

export const TO_DEFINE = { handoff_summary: undefined, "next_direction.target_node_ref": "S1" };

/** Files to write, or to remove where null. */
type Changes = Readonly<Record<string, Files[string] | null>>;

/** A project that is driven in process, through the library. */
export class LibraryProject extends Project {
  get place(): Place {
    return { folder: this.root, source: "library" };
  }

  next(report: Report | string): Promise<gil.Moved> {
    // The library drops undefined fields, though its type does not offer them.
    return gil.next(this.root, report as gil.ReportInput);
  }

  edit(files: Changes): void {
    for (const [name, content] of Object.entries(files)) {
      if (content === null) Deno.removeSync(this.path(name), { recursive: true });
      else this.write({ [name]: content });
    }
  }

  define(terms: Report = { check: CHECK }): Promise<gil.Moved> {
    return this.next({ ...DEFINE, ...terms });
  }

  verify(files: Changes): Promise<gil.Moved> {
    this.edit(files);
    return this.next(VERIFY);
  }

  async attempt(files: Changes, terms?: Report): Promise<gil.Moved> {
    await this.define(terms);
    return await this.verify(files);
  }

  /** Concludes with a success, and returns its assurance. */
  async succeed(): Promise<NonNullable<gil.Moved["cycle"]>["assurance"]> {
    return (await this.next(conclusion("success"))).cycle!.assurance;
  }

  refuseSuccess(): Promise<gil.Refusal> {
    return this.refusal("checks-unmet", () => this.succeed());
  }

  async approved(report: Report): Promise<gil.Moved> {
    assert.equal((await this.next(report)).waitingFor, "approval");
    return await this.next({ approved: "yes" });
  }

  /** The workflow's events, without what depends on the time or on other streams. */
  journal(): NewEvent[] {
    using store = findStore(this.place);
    if (!store) return [];
    return Array.from(readEvents(store, { stream: "experiment" }), ({ type, data }) => ({ type, data }));
  }

  /** Makes a move that must be refused with this code, and must change no event and no file. */
  async refusal(code: string, move: () => Promise<unknown>): Promise<gil.Refusal> {
    const look = async () => [this.journal(), (await scanFolder(this.root)).tree];
    const before = await look();
    const refusal = await move().then(() => assert.fail(`It was not refused with ${code}`), (thrown) => thrown);
    assert.equal(refusal.code, code, refusal.message);
    assert.deepEqual(await look(), before);
    return refusal;
  }
}

/** An unattended project whose goal is approved, ready for its first Experiment. */
export async function startedLibraryProject(files: Files = BROKEN, synthesis: Report = {}): Promise<LibraryProject> {
  const p = new LibraryProject();
  p.write(files);
  await gil.start(p.root, { unattended: true });
  await p.approved({ ...INTERVIEW, ...synthesis });
  await p.next(HANDOFF);
  return p;
}
