import type { Answer } from "../../view/answer.ts";
import { ask as askQuestion, type AskOptions } from "../../workflows/ask/ask.ts";
import { at } from "./at.ts";

export type { Answer, AskOptions };

/** An answer that a gate did not permit is returned too, with `reviewed` false. */
export function ask(folder: string, question: string, options?: AskOptions): Promise<Answer> {
  return at(folder, (place) => askQuestion(place, question, options));
}
