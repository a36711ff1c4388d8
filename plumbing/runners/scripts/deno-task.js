// Prints a task's command with each `deno test` and `deno task` sent along PATH, or nothing if it needs no change.
// Deno runs the word `deno` in a task as itself, which would pass by gil's wrapper.
const CALL = /(?<![\w./"'-])deno(?= +(?:test|task)\b)/g;

const name = Array.from(Deno.readDirSync("."), (entry) => entry.name).sort().find((each) =>
  /^deno\.jsonc?$/.test(each)
);
// JSON with comments is JavaScript.
const task = name && new Function(`return (${Deno.readTextFileSync(name)}\n)`)().tasks?.[Deno.args[0]];
const command = task?.command ?? (typeof task === "string" ? task : "");
const first = (task?.dependencies ?? []).map((each) => `deno task ${JSON.stringify(each)}`);
const whole = [...first, command].filter((part) => part !== "").join(" && ");
if (whole.search(CALL) >= 0) console.log(whole.replace(CALL, "env deno"));
