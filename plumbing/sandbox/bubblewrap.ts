import type { Mount } from "./mount.ts";
import type { Scratch } from "./scratch.ts";
import { HOST_NAME } from "./system.ts";

/** Named one by one, because `--unshare-all` goes on without a user namespace if it cannot have one. */
export const ISOLATION: readonly string[] = [
  ...["--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
  ...["--cap-drop", "ALL", "--new-session", "--die-with-parent", "--hostname", HOST_NAME],
];

export function overlayArguments(scratch: Scratch, lower: string, upper: string, path: string): string[] {
  return ["--overlay-src", lower, "--overlay", upper, scratch.newFolder(), path];
}

function mountArguments(mount: Mount, scratch: Scratch, hasOverlay: boolean): string[] {
  const { path } = mount;
  switch (mount.kind) {
    case "link":
      return ["--symlink", mount.target, path];
    case "private":
      return ["--bind", scratch.newFolder(mount.mode), path];
    case "memory":
      return ["--tmpfs", path];
    case "read-only":
      return ["--ro-bind", mount.source ?? path, path];
    case "writable":
      return ["--bind", mount.source, path];
    case "text":
      return ["--ro-bind", scratch.fileHolding(mount.text), path];
    case "throwaway": {
      const source = mount.source ?? path;
      if (hasOverlay && mount.isRarelyWritten) return ["--overlay-src", source, "--tmp-overlay", path];
      if (hasOverlay) return overlayArguments(scratch, source, scratch.newFolder(), path);
      if (mount.withoutOverlay === "omit") return ["--bind", scratch.newFolder(), path];
      return ["--ro-bind", source, path];
    }
  }
}

/** The project's own mount, which a workspace makes. */
export interface ProjectMount {
  readonly path: string;
  readonly arguments: readonly string[];
}

/** Outer paths are mounted before inner ones, so the project may be in the home folder, in `/tmp` or in `/usr`. */
export function bubblewrapArguments(
  mounts: readonly Mount[],
  project: ProjectMount,
  scratch: Scratch,
  hasOverlay: boolean,
): string[] {
  const devices = [{ path: "/proc", arguments: ["--proc", "/proc"] }, { path: "/dev", arguments: ["--dev", "/dev"] }];
  const others = mounts.map((mount) => ({ path: mount.path, arguments: mountArguments(mount, scratch, hasOverlay) }));
  const ordered = [...devices, ...others, project].sort((a, b) => a.path.length - b.path.length);
  return [...ISOLATION, ...ordered.flatMap((mount) => mount.arguments), "--remount-ro", "/", "--chdir", project.path];
}
