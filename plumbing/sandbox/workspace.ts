import { join } from "node:path";
import type { SandboxKind } from "../evidence/receipt.ts";
import { removeAll } from "../store/files.ts";
import type { TreeId } from "../store/id.ts";
import type { Store } from "../store/store.ts";
import { covers, storedTrees } from "../store/tree.ts";
import { checkoutTree } from "../worktree/checkout.ts";
import { EVERYTHING, requireReadable, type Scan, scanFolder, scannedTrees } from "../worktree/scan.ts";
import { bubblewrapArguments, overlayArguments } from "./bubblewrap.ts";
import { copyFolder } from "./copy-folder.ts";
import type { Attachment, Environment } from "./environment.ts";
import { GateFailure, type Held, holdInSandbox, holdUnconfined } from "./gate.ts";
import { privateMirror, scanMirror, sharedMirror } from "./mirror.ts";
import { Scratch } from "./scratch.ts";
import { type Touched, touchedInCopy } from "./touched.ts";
import { readUpperLayer, seedUpperLayer } from "./upper-layer.ts";

/** A throwaway, writable view of a tree. */
export interface Workspace {
  readonly kind: SandboxKind;
  /** Holds at least what the process wrote. */
  readonly folder: string;
  hold(argv: readonly string[]): Promise<Held> | Held;
  touched(): Promise<Touched[]> | Touched[];
}

export interface WorkspaceRequest {
  readonly store: Store;
  readonly environment: Environment;
  readonly attachments: readonly Attachment[];
  readonly tree: TreeId;
  /** Takes what has to be released when the workspace is done with. */
  readonly resources: DisposableStack;
}

function sandboxed(
  request: WorkspaceRequest,
  scratch: Scratch,
  project: readonly string[],
  hasOverlay: boolean,
): Workspace["hold"] {
  const { store, environment, attachments } = request;
  const mounts = [...environment.mounts, ...attachments.map(({ mount }) => mount)];
  return (argv) => {
    const options = bubblewrapArguments(mounts, { path: store.root, arguments: project }, scratch, hasOverlay);
    return holdInSandbox([environment.bwrap!, ...options], argv, environment.variables);
  };
}

async function overlay(request: WorkspaceRequest): Promise<Workspace> {
  const { store, tree, resources } = request;
  const base = resources.use(await sharedMirror(store, tree));
  const scratch = resources.use(new Scratch(store));
  const upper = scratch.newFolder();
  if (!seedUpperLayer(store, upper, base.tree, tree)) throw new GateFailure("Can't prepare overlay mount");
  return {
    kind: "overlay",
    folder: upper,
    hold: sandboxed(request, scratch, overlayArguments(scratch, base.folder, upper, store.root), true),
    touched: () => readUpperLayer(storedTrees(store.objects), upper, tree),
  };
}

function touchedIn({ store, tree }: WorkspaceRequest, folder: string, scan: Scan): Touched[] {
  return touchedInCopy(scannedTrees(requireReadable(scan), store), folder, tree, scan);
}

async function copy(request: WorkspaceRequest): Promise<Workspace> {
  const { store, tree, resources } = request;
  const { folder } = resources.use(await privateMirror(store, tree));
  return {
    kind: "copy",
    folder,
    hold: sandboxed(request, resources.use(new Scratch(store)), ["--bind", folder, store.root], false),
    touched: async () => touchedIn(request, folder, await scanMirror(store, folder)),
  };
}

/** Outside the project, so that a tool searching upwards does not find the real repository or the live files. */
function unconfined(request: WorkspaceRequest): Workspace {
  const { store, environment, attachments, tree, resources } = request;
  const folder = resources.adopt(Deno.realPathSync(Deno.makeTempDirSync({ prefix: "gil-" })), removeAll);
  checkoutTree(store.objects, tree, folder);
  for (const { path, mount } of attachments) {
    Deno.mkdirSync(join(folder, path, ".."), { recursive: true });
    copyFolder(mount.source, join(folder, path));
  }
  const variables = { ...environment.variables };
  if (variables.VIRTUAL_ENV && covers(store.root, variables.VIRTUAL_ENV)) {
    const moved = folder + variables.VIRTUAL_ENV.slice(store.root.length);
    Object.assign(variables, { VIRTUAL_ENV: moved, PATH: variables.PATH.replace(variables.VIRTUAL_ENV, () => moved) });
  }
  return {
    kind: "unconfined",
    folder,
    hold: (argv) => holdUnconfined(folder, argv, variables),
    touched: async () => touchedIn(request, folder, await scanFolder(folder, { judge: EVERYTHING })),
  };
}

export const WORKSPACES: Record<SandboxKind, (request: WorkspaceRequest) => Promise<Workspace> | Workspace> = {
  overlay,
  copy,
  unconfined,
};
