import { join, resolve } from "node:path";
import { homeFolder, realOrGiven, upwards } from "../../../plumbing/base/files.ts";
import { LONGEST_PATH, peekAtFile } from "../../../plumbing/base/input.ts";
import { findRoot, type Place } from "../../../plumbing/store/store.ts";
import { HOOK_FILES, RUNS_HOOK } from "../../workflows/setup/hook-events.ts";

/** The settings in a home folder are the person's own, and apply to folders that never asked for a store. */
function asksForHooks(folder: string): boolean {
  const settings = (file: string): string => peekAtFile(join(folder, file)) ?? "";
  return folder !== homeFolder() && Object.values(HOOK_FILES).some((file) => RUNS_HOOK.test(settings(file)));
}

/** A fresh clone has the settings but no store yet. */
function projectAround(folder: string): string | undefined {
  return findRoot(folder) ?? upwards(folder).find(asksForHooks);
}

/** The project that the conversation began in, and the one that the agent's shell has moved to. Mostly they are one. */
export function projectsOf(place: Place, cwd: string | undefined): Place[] {
  // Gemini CLI sets this variable too.
  const named = [Deno.env.get("CLAUDE_PROJECT_DIR"), cwd].flatMap((folder) => folder || [])
    .filter((folder) => folder.length <= LONGEST_PATH);
  const roots = named.flatMap((folder) => projectAround(realOrGiven(resolve(place.folder, folder))) ?? []);
  const found = roots.length > 0 ? roots : [projectAround(place.folder) ?? []].flat();
  return [...new Set(found)].map((folder) => ({ ...place, folder }));
}
