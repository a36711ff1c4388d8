import { isWithin } from "../store/files.ts";
import { FILE_DESCRIPTORS } from "./gate.ts";
import type { Mount } from "./mount.ts";
import type { Scratch } from "./scratch.ts";
import { HOST_NAME } from "./system.ts";

/** Named one by one, because `--unshare-all` goes on without a user namespace if it cannot have one. */
export const ISOLATION: readonly string[] = [
  ...["--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"],
  ...["--cap-drop", "ALL", "--new-session", "--die-with-parent", "--hostname", HOST_NAME],
];

export function overlayArguments(scratch: Scratch, lower: string, upper: string, path: string): string[] {
  return ["--overlay-src", lower, "--overlay", upper, scratch.newWorkFolder(), path];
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

/** Whether a file made at this path would be the sandbox's own, and in memory. */
function isInMemory(path: string, mounts: readonly Mount[], project: ProjectMount): boolean {
  const around = [...mounts, { ...project, kind: "project" }].filter((each) =>
    each.path !== path && isWithin(each.path, path)
  );
  const innermost = around.sort((a, b) => a.path.length - b.path.length).at(-1);
  const isCovering = mounts.filter((each) => each.path === path).length > 1;
  return !isCovering && (innermost?.kind ?? "memory") === "memory";
}

/** Outer paths are mounted before inner ones, so the project may be in the home folder, in `/tmp` or in `/usr`. */
export function bubblewrapArguments(
  mounts: readonly Mount[],
  project: ProjectMount,
  scratch: Scratch,
  hasOverlay: boolean,
): { options: string[]; files: string[] } {
  const files: string[] = [];

  /** bubblewrap rereads the mount table for each mount, so a text is copied in where it can be. */
  function argumentsFor(mount: Mount): string[] {
    const descriptor = FILE_DESCRIPTORS.at(files.length);
    if (mount.kind !== "text" || !descriptor || !isInMemory(mount.path, mounts, project)) {
      return mountArguments(mount, scratch, hasOverlay);
    }
    files.push(scratch.fileHolding(mount.text));
    return ["--perms", "0444", "--file", String(descriptor), mount.path];
  }

  const devices = [{ path: "/proc", arguments: ["--proc", "/proc"] }, { path: "/dev", arguments: ["--dev", "/dev"] }];
  const others = mounts.map((mount) => ({ path: mount.path, arguments: argumentsFor(mount) }));
  const ordered = [...devices, ...others, project].sort((a, b) => a.path.length - b.path.length);
  const options = [
    ...ISOLATION,
    ...ordered.flatMap((mount) => mount.arguments),
    "--remount-ro",
    "/",
    "--chdir",
    project.path,
  ];
  return { options, files };
}
