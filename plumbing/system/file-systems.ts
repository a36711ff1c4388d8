import { libc } from "./libc.ts";

/** By the numbers in statfs(2): ext2 to ext4, XFS, Btrfs, tmpfs, F2FS, ZFS and bcachefs. */
const PLAIN = new Set([0xef53, 0x58465342, 0x9123683e, 0x01021994, 0xf2f52010, 0x2fc12fc1, 0xca451a4e]);
const OVERLAY = 0x794c7630;

const statfs = new Uint32Array(64);

function typeOf(descriptor: number): number {
  return libc()?.fstatfs(descriptor, statfs) === 0 ? statfs[0] : 0;
}

/** Whether a folder's stamp changes whenever its names do. An overlay's shows only the topmost layer. */
export function keepsFolderTimes(descriptor: number): boolean {
  return PLAIN.has(typeOf(descriptor));
}

/** Whether every write goes through this kernel, as it does not on a network, FUSE or shared folder. */
export function isLocal(descriptor: number): boolean {
  const type = typeOf(descriptor);
  return PLAIN.has(type) || type === OVERLAY;
}
