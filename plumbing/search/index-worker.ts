import type { FileVersion } from "./analyser.ts";
import { analyseFile, type Analysis } from "./read-file.ts";

interface WorkerScope {
  onmessage(event: MessageEvent<FileVersion[]>): void;
  postMessage(analyses: Analysis[]): void;
}

const scope = self as unknown as WorkerScope;
scope.onmessage = ({ data }) => scope.postMessage(data.map(({ path, id }) => analyseFile(path, id)));
