import { join } from "node:path";
import { exists, namesIn, removeAll } from "../../plumbing/base/files.ts";
import { run } from "./measure.ts";

const PACKAGE = "linux-source-6.1";
const PARTS = { medium: "fs", small: "fs/ext4" };

/** Makes sure that the folder holds `large`, `medium` and `small`: the Linux 6.1 sources, and two parts of them. */
export async function ensureCorpus(folder) {
  if (["large", ...Object.keys(PARTS)].every((size) => exists(join(folder, size)))) return;
  console.error(`Downloading Debian's ${PACKAGE} into ${folder}`);
  Deno.mkdirSync(folder, { recursive: true });
  const scratch = Deno.makeTempDirSync({ dir: folder });
  await run(scratch, ["apt-get", "download", PACKAGE]);
  await run(scratch, ["dpkg-deb", "--extract", namesIn(scratch)[0], "."]);
  await run(scratch, ["tar", "--extract", "--file", `usr/src/${PACKAGE}.tar.xz`]);

  // The rules that Debian adds at the end would leave out the whole tree.
  const sources = join(scratch, PACKAGE);
  const rules = Deno.readTextFileSync(join(sources, ".gitignore"));
  Deno.writeTextFileSync(join(sources, ".gitignore"), rules.split("# Debian packaging")[0]);

  for (const [size, part] of Object.entries(PARTS)) await run(folder, ["cp", "-aT", join(sources, part), size]);
  Deno.renameSync(sources, join(folder, "large"));
  removeAll(scratch);
}
