import assert from "node:assert/strict";
import { BROKEN, CHECK, startedLibraryProject } from "../../../support/experiments.ts";
import { REPOSITORY } from "../../../support/project.ts";

Deno.test("an approval in the window gets its own project's variables, and never another's", async () => {
  using p = await startedLibraryProject(BROKEN, { check: CHECK, env: "DATABASE" });
  // In a process of its own, whose variables no other test shares.
  const script = `
    import { ProjectEnvironment } from "${REPOSITORY}/porcelain/surfaces/monitor/project-environment.ts";
    const [variables, place] = [new ProjectEnvironment(), ${JSON.stringify(p.place)}];
    const look = () => ["DATABASE", "ONLY_FIRST"].map((name) => Deno.env.get(name) ?? "none").join();
    console.log(await variables.use(place, look).catch(({ code }) => code));
    variables.note(place.folder, { DATABASE: "second" });
    console.log(await variables.use(place, look), look());`;
  const options = { args: ["eval", script], cwd: REPOSITORY, env: { DATABASE: "first", ONLY_FIRST: "yes" } };
  const { stdout } = await new Deno.Command(Deno.execPath(), options).output();
  assert.equal(new TextDecoder().decode(stdout), "no-variables\nsecond,none first,yes\n");
});
