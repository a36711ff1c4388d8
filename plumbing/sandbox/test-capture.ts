/** Gives one process the folder and variables by which its test runners report. */
import { MIB } from "../base/input.ts";
import { decode } from "../base/text.ts";
import type { ProjectFiles } from "../runners/adapter.ts";
import { type Capture, prepareCapture } from "../runners/capture.ts";
import type { TestRequest } from "../runners/test-result.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { entryAt, storedTrees, walkTree } from "../store/tree.ts";
import type { Mount } from "./policy/mount.ts";
import { Scratch } from "./workspace/scratch.ts";

const PATH_IN_SANDBOX = "/run/gil-tests";
const LARGEST_SOURCE = 4 * MIB;

/** What capture needs to know of a process's workspace. */
interface View {
  readonly kind: string;
  readonly folder: string;
  readonly root: string;
  readonly variables: Readonly<Record<string, string>>;
}

function projectFiles({ objects }: Store, tree: TreeId, root: string): ProjectFiles {
  const trees = storedTrees(objects);
  let paths: ReadonlySet<string> | undefined;
  return {
    root,
    paths: () =>
      paths ??= new Set(walkTree(trees, tree).flatMap(([path, { kind }]) => (kind === "file" ? [path] : []))),
    read(path: string): string | undefined {
      const entry = entryAt(trees, tree, path);
      const isReadable = entry?.kind === "file" && (objects.sizeOf(entry.id) ?? Infinity) <= LARGEST_SOURCE;
      return isReadable ? decode(objects.read(entry.id)) : undefined;
    },
  };
}

export async function captureTests(
  { store, tree, environment }: { store: Store; tree: TreeId; environment: { secrets: readonly string[] } },
  request: TestRequest,
  workspace: View,
  resources: DisposableStack,
): Promise<Capture & { readonly mounts: readonly Mount[] }> {
  const scratch = resources.use(new Scratch(store));
  const isSandboxed = workspace.kind !== "unconfined";
  const folder = isSandboxed ? scratch.newFolder(0o700) : scratch.outsideFolder();
  const capture = await prepareCapture({
    folder,
    seenAt: isSandboxed ? PATH_IN_SANDBOX : folder,
    workspace: workspace.folder,
    project: projectFiles(store, tree, workspace.root),
    variables: workspace.variables,
    secrets: environment.secrets,
  }, request);
  return { ...capture, mounts: [{ kind: "writable", path: PATH_IN_SANDBOX, source: folder }] };
}
