import { oneAtATime } from "../../../plumbing/base/async.ts";
import { listSome } from "../../../plumbing/base/text.ts";
import { openStore, type Place } from "../../../plumbing/store/store.ts";
import { readState } from "../../workflows/experiment/state/read-state.ts";
import { refuse } from "./refusals.ts";

type Variables = Readonly<Record<string, string>>;

function setEnvironment(variables: Variables): void {
  // Windows has some whose names start with "=", which cannot be set.
  const namesIn = (some: Variables): string[] => Object.keys(some).filter((name) => /^[^=]+$/.test(name));
  for (const name of namesIn(Deno.env.toObject())) if (!Object.hasOwn(variables, name)) Deno.env.delete(name);
  for (const name of namesIn(variables)) Deno.env.set(name, variables[name]);
}

function requireNoneGranted(place: Place): void {
  using store = openStore(place);
  const grants = readState(store, (state) => (state.isStarted ? state.chain.grants.env : []));
  const names = grants.filter((grant) => !grant.includes("="));
  if (names.length === 0) return;
  throw refuse(
    "no-variables",
    `This project's checks are given ${listSome(names)}, and this window has only another project's variables.`,
    "Ask your agent to open the Monitor window, or run this in the project: gil approve",
  );
}

/** One process serves every project's window, and one project's variables must not reach another's checks. */
export class ProjectEnvironment {
  readonly #own = Deno.env.toObject();
  readonly #byRoot = new Map<string, Variables>();
  readonly #serially = oneAtATime();

  note(root: string, variables: Variables): void {
    this.#byRoot.set(root, variables);
  }

  /** Does the work with the variables of the last command that opened the window for this project. */
  use<Result>(place: Place, work: () => Promise<Result>): Promise<Result> {
    return this.#serially(async () => {
      const variables = this.#byRoot.get(place.folder);
      if (!variables) requireNoneGranted(place);
      try {
        setEnvironment(variables ?? this.#own);
        return await work();
      } finally {
        setEnvironment(this.#own);
      }
    });
  }
}
