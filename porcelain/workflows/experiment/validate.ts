import { parseTarget } from "../../../plumbing/checks/check.ts";
import { DURATION_EXAMPLES, parseDuration } from "../../../plumbing/cli/duration.ts";
import { didYouMean } from "../../../plumbing/cli/nearest.ts";
import type { Refusal } from "../../../plumbing/cli/refusal.ts";
import { badReport, type Field, itemsOf, parseReport, type ReportProblem } from "../../../plumbing/contract/report.ts";
import { VARIABLE_GRANT } from "../../../plumbing/sandbox/grants.ts";
import { type FieldRule, type Form, FORMS, REASON, type Report } from "./grammar.ts";

const NOTE = "note";
/** The longest argument that Linux passes to a program is 128 KiB. */
const LONGEST_COMMAND = 30_000;
const MOST_ITEMS = 200;

export function shortName(name: string): string {
  return name === REASON ? "reason" : name;
}

export function placeholderOf(rule: FieldRule): string {
  return `<${rule.help}>`;
}

function valueProblem(rule: FieldRule, value: string): string | undefined {
  const items = itemsOf(value);
  if (value === placeholderOf(rule)) {
    return "still has the form's own words. Replace them, or drop the line if it is optional";
  }
  if (rule.choices && !rule.choices.includes(value)) {
    return `must be ${rule.choices.join(" or ")}, not "${value.slice(0, 40)}"`;
  }
  if (!rule.format) return undefined;
  if (items.length > MOST_ITEMS) return `has more than ${MOST_ITEMS} items`;
  if (items.some((item) => item.length > LONGEST_COMMAND)) {
    return `has a line longer than ${LONGEST_COMMAND} characters`;
  }
  if (rule.format === "list" && items.some((item) => item.endsWith("\\"))) {
    return "has a line that ends in \\. Each line is a whole item";
  }
  if (rule.format === "command" && items.length > 1) return "must be one command on one line";
  if (rule.format === "duration" && !parseDuration(value)) return `must be a duration such as ${DURATION_EXAMPLES}`;
  if (rule.format === "target" && !parseTarget(value)) return "must be <=, <, >=, > or = and a number, such as <= 120";
  if (rule.format === "variables" && !items.every((item) => VARIABLE_GRANT.test(item))) {
    return "must hold NAME or NAME=value on each line";
  }
}

/** A Report being read. Forms take their fields out of it, and every problem is collected so that all are told at once. */
export class Unread {
  readonly #fields: Map<string, Field>;
  readonly #problems: ReportProblem[];
  readonly #offered = new Set<string>([NOTE]);

  constructor(text: string) {
    const { fields, problems } = parseReport(text);
    this.#fields = new Map(fields);
    this.#problems = [...problems];
  }

  /** Blank fields do not count, and neither does a note. */
  get isEmpty(): boolean {
    return this.#problems.length === 0 && [...this.#fields.keys()].every((name) => name === NOTE || !this.has(name));
  }

  has(name: string): boolean {
    return Boolean(this.#fields.get(name)?.value);
  }

  peek(name: string): string | undefined {
    return this.#fields.get(name)?.value.toLowerCase();
  }

  hasAnyOf(form: Form, need?: FieldRule["need"]): boolean {
    return Object.entries(form.fields).some(([name, rule]) => this.has(name) && (!need || rule.need === need));
  }

  rename(from: string, to: string): void {
    const field = this.#fields.get(from);
    if (!field) return;
    this.#fields.delete(from);
    if (this.has(to) && field.value) this.complain(`${from} and ${to} are the same field. Give one.`, field);
    else if (!this.has(to)) this.#fields.set(to, field);
  }

  complain(text: string, field?: Field): void {
    this.#problems.push({ text, line: field?.line });
  }

  /** The form's fields, apart from those in `leaving`, which a later form takes. */
  take(form: Form, leaving: readonly string[] = []): Record<string, string> {
    const report: Record<string, string> = {};
    for (const [name, rule] of Object.entries(form.fields).filter(([name]) => !leaving.includes(name))) {
      const field = this.#fields.get(name);
      this.#fields.delete(name);
      this.#offered.add(shortName(name));
      if (!field?.value) {
        if (rule.need === "required") this.complain(`${form.title} needs ${shortName(name)}: ${rule.help}.`, field);
        continue;
      }
      const value = rule.choices ? field.value.toLowerCase() : field.value;
      const problem = valueProblem(rule, value);
      if (problem) this.complain(`${shortName(name)} ${problem}.`, field);
      report[name] = rule.format === "list" || rule.format === "variables" ? itemsOf(value).join("\n") : value;
    }
    if (report.target && !report.measure) this.complain("target needs a measure to apply to.");
    return report;
  }

  takeNote(): Report {
    const note = this.#fields.get(NOTE)?.value;
    this.#fields.delete(NOTE);
    return note ? { note } : {};
  }

  /** Whether everything left is a real field, so that the Report is not malformed but ill-timed. */
  get isOnlyMisplaced(): boolean {
    return this.#problems.length === 0 && [...this.#fields.keys()].every((name) => name === NOTE || ownerOf(name));
  }

  get leftover(): string[] {
    return [...this.#fields.keys()].filter((name) => this.has(name)).map(shortName);
  }

  /** Refuses if anything was wrong or is left over. `stop` is why fields of later nodes cannot be taken yet. */
  finish(command: string, stop?: string): void {
    const everyName = [...FORMS.values()].flatMap((form) => Object.keys(form.fields));
    for (const [name, field] of this.#fields) {
      const owner = ownerOf(name);
      if (!owner) {
        this.complain(
          `There is no field ${name}.${didYouMean(name, [...this.#offered]) || didYouMean(name, everyName)}`,
          field,
        );
      } else if (field.value) {
        this.complain(
          `${shortName(name)} belongs to ${owner.title}, which ${
            stop ? `comes later: ${stop}` : "this Report does not reach"
          }.`,
          field,
        );
      }
    }
    if (this.#problems.length > 0) {
      throw badReport(this.#problems, `Correct it and send the whole Report again. For the form, run: ${command}`);
    }
  }
}

function ownerOf(name: string): Form | undefined {
  return [...FORMS.values()].find((form) => Object.hasOwn(form.fields, name));
}

export function badField(text: string): Refusal {
  return badReport([{ text }], "Correct it and send the whole Report again. For the form, run: gil next");
}

/** Fills in a field that gil can work out. If the caller gave it too, it must agree. */
export function derive(report: Report, name: string, value: string, given: string | undefined = report[name]): Report {
  if (given !== undefined && given !== value) {
    throw badField(`${name} must be ${value} here, not ${report[name]}. Leave it out, and gil fills it in.`);
  }
  return { ...report, [name]: value };
}
