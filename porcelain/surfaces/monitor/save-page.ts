import { dirname } from "node:path";
import { isFolder, unlessMissing } from "../../../plumbing/base/files.ts";
import { refusal } from "../../../plumbing/base/refusal.ts";
import { decode, quotePath } from "../../../plumbing/base/text.ts";
import { PREAMBLE } from "./page/document.tsx";
import { refuse } from "./refusals.ts";

/** Nothing is lost by writing to a new or empty file, to a device, or over an earlier page. */
function isReplaceable(path: string): boolean {
  const info = unlessMissing(() => Deno.statSync(path));
  if (!info || info.isDirectory) return !info;
  if (!info.isFile || info.size === 0) return true;
  using file = Deno.openSync(path);
  const start = new Uint8Array(PREAMBLE.length);
  file.readSync(start);
  return decode(start) === PREAMBLE;
}

export function savePage(path: string, page: string): void {
  const again = "Name another file: gil monitor --html FILE";
  if (!isFolder(dirname(path))) throw refusal("usage", `${quotePath(dirname(path))} is not a folder.`, again);
  if (!isReplaceable(path)) {
    throw refuse("file-exists", `${quotePath(path)} exists, and is not a Monitor page. It was not changed.`, again);
  }
  Deno.writeTextFileSync(path, page);
}
