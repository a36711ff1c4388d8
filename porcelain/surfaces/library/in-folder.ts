import { resolve } from "node:path";
import { asRefusal } from "../../../plumbing/base/failure.ts";
import { requireFolder } from "../../../plumbing/base/files.ts";
import type { Place } from "../../../plumbing/store/store.ts";

/** Does a library call's work in a folder. Whatever goes wrong is thrown as a `Refusal`. */
export async function inFolder<Result>(
  folder: string,
  work: (place: Place) => Promise<Result> | Result,
): Promise<Result> {
  try {
    return await work({ folder: requireFolder(resolve(folder)), source: "library" });
  } catch (error) {
    throw asRefusal(error);
  }
}
