/** What clients, hosts and the watcher thread send each other. */
import type { Snapshot } from "../scan/scan.ts";
import type { TreeId } from "../store/id.ts";
import type { ScanContext } from "./scan-context.ts";

/** How often to look when no event can be waited for. */
export const POLL_MS = 2000;

export interface Coverage {
  /** The process that hosts the watcher. */
  readonly process: number;
  readonly folders: number;
  /** The folders that are listed again for every answer, because a write there might raise no event. */
  readonly recheckedFolders: number;
  readonly watches: number;
  /** How many times the watcher has lost track and started over. */
  readonly restarts: number;
}

export interface SentNode {
  readonly text: string;
  readonly subfolders: readonly (readonly [path: string, tree: TreeId])[];
}

/** What a client can ask over the socket. `nodes` refers to the connection's last `tree`. */
export interface WatcherResponses {
  readonly tree: Omit<Snapshot, "nodes">;
  readonly nodes: readonly SentNode[];
  readonly coverage: Coverage;
  readonly ping: true;
  /** Sent at once, and again after each change. */
  readonly changes: true;
}

export interface WatcherRequest {
  readonly ask: keyof WatcherResponses;
  readonly root: string;
  /** Sent with `tree`. A watcher to which the folder looks otherwise declines. */
  readonly context?: ScanContext;
  readonly paths?: readonly string[];
}

export interface WatchConfig {
  readonly root: string;
  readonly wantsChanges: boolean;
  readonly mostWatches?: number;
}

/** A host's role. One that stands by takes over when the watching one ends. */
export type Role =
  | { readonly role: "watching" | "standing-by" }
  | { readonly role: "unable"; readonly cause: string };

export type ToWatcher = WatchConfig | "stop";
export type FromWatcher = Role | "change" | "stopped";
export type PostToHost = (message: FromWatcher) => void;
