import { forget as erase, type ForgetOptions, type Forgotten } from "../../workflows/saves/forget.ts";
import { type Collected, gc as collect, type GcOptions } from "../../workflows/saves/gc.ts";
import { STREAMS } from "../../workflows/streams.ts";
import { at } from "./at.ts";

export type { Collected, ForgetOptions, Forgotten, GcOptions };

export function gc(folder: string, options: GcOptions = {}): Promise<Collected> {
  return at(folder, (place) => collect(place, options));
}

export function forget(
  folder: string,
  paths: string | readonly string[],
  options: ForgetOptions = {},
): Promise<Forgotten> {
  return at(folder, (place) => erase(place, [paths].flat(), options, STREAMS));
}
