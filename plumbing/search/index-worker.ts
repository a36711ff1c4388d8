import type { WorkerScope } from "../base/threads.ts";
import type { FileVersion } from "./analyse-files.ts";
import { analyseFile, type Analysis } from "./read-file.ts";

const scope = self as unknown as WorkerScope<FileVersion[], Analysis[]>;
scope.onmessage = ({ data }) => scope.postMessage(data.map(({ path, id }) => analyseFile(path, id)));
