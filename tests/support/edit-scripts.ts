import * as fc from "fast-check";

export const FILES_TO_EDIT = { "a/a/a": "1", "a/a/b": "2", "a/b": "3", "b/a": "4", "b/c/c": "5", c: "6" };

const path = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const COMMANDS: ((one: string, other: string) => string)[] = [
  (one, other) => `echo ${other} > ${one}`,
  (one) => `echo more >> ${one}`,
  (one) => `mkdir -p ${one}`,
  (one) => `rm -rf ${one}`,
  (one) => `rm -rf ${one}; mkdir ${one}`,
  (one) => `rm -rf ${one}; echo new > ${one}`,
  (one, other) => `mv ${one} ${other}`,
  (one, other) => `cp -R ${one} copied; mv copied ${other}`,
  (one, other) => `ln -s nowhere/${other} ${one}`,
  (one) => `chmod 700 ${one}`,
  (one) => `touch ${one}`,
];
const command = fc.tuple(fc.constantFrom(...COMMANDS), path, path).map(([make, one, other]) => make(one, other));

/** A shell script that adds, removes, replaces and moves those files and others. */
export const editScript = fc.array(command, { minLength: 3, maxLength: 10 }).map((lines) => lines.join("\n"));
