import { type UserFiles, userFiles } from "../git/config.ts";
import { mountsWithin } from "../system/mounts.ts";

/** What can make two processes find different trees in one folder. */
export interface ScanContext {
  readonly user: UserFiles;
  /** What is mounted below the folder, as in an agent's sandbox that hides some files. */
  readonly mounts: string;
}

export function scanContextOf(root: string): ScanContext {
  const below = mountsWithin(root).filter(({ point }) => point !== root);
  const mounts = below.map(({ device, source, point }) => `${device} ${source} ${point}`).sort().join("\n");
  return { user: userFiles(), mounts };
}
