import { type Context, createContext } from "preact";
import { useContext } from "preact/hooks";
import { ENGLISH, type Words } from "../words/english.ts";

export const WordsContext: Context<Words> = createContext(ENGLISH);

export function useWords(): Words {
  return useContext(WordsContext);
}
