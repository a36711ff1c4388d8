/** A library's file is in Deno's cache, at `npm/HOST/NAME/VERSION/FILE`. */
const LIBRARY = /^(.*\/npm\/[^/]+\/((?:@[^/]+\/)?[^/]+)\/(\d[^/]*))\//;
const LICENCE_FILE = /^(licen[sc]e|notice|copying)/i;

function licenceIn(folder: string): string {
  const names = Array.from(Deno.readDirSync(folder), ({ name }) => name).filter((name) => LICENCE_FILE.test(name));
  const texts = names.sort().map((name) => Deno.readTextFileSync(`${folder}/${name}`).trim());
  return texts.join("\n\n") || `Licence: ${JSON.parse(Deno.readTextFileSync(`${folder}/package.json`)).license}`;
}

/** The licences of the libraries that these files belong to. Most require that copies carry them. */
export function noticesFor(paths: readonly string[]): string {
  const matches = paths.map((path) => LIBRARY.exec(path)).filter((match) => match !== null);
  const folders = new Map(matches.map(([, folder, name, version]) => [`${name} ${version}`, folder]));
  const notices = [...folders.keys()].sort().map((library) => `==== ${library}\n\n${licenceIn(folders.get(library)!)}`);
  return `gil includes these libraries.\n\n${notices.join("\n\n")}\n`;
}
