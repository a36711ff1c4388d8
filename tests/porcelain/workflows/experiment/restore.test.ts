import { startedProject } from "../../../support/reports.ts";

Deno.test("restore can be undone", async () => {
  using project = await startedProject();
  await project.transcript(`
    $ echo draft > notes.txt
    $ gil restore
    Restored snapshot:A1 (1 removed). Undo with: gil undo
    $ gil undo
    Returned to save:1 (1 added).
    $ cat notes.txt
    draft
  `);
});

Deno.test("a dry run of restore lists the changes and makes none", async () => {
  using project = await startedProject({ "kept.txt": "one\n" }, { ordinary: true });
  await project.transcript(`
    $ echo two > kept.txt
    $ gil restore --dry-run
    Going back to snapshot:A1 would leave 1 changed.
      M kept.txt
    $ cat kept.txt
    two
    $ gil saves
    There are no saves yet...
  `);
});
