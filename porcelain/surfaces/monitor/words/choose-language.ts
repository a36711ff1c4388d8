import { ENGLISH, type Words } from "./english.ts";
import { KOREAN } from "./korean.ts";

/** The first of the wanted languages that the Monitor speaks. It takes `ko_KR.UTF-8`, or a list such as `de,ko;q=0.8`. */
export function wordsFor(wanted: string | null | undefined): Words {
  const codes = (wanted ?? "").toLowerCase().split(/[,:]/).map((tag) => /[a-z]+/.exec(tag)?.[0]);
  return codes.find((code) => code === "en" || code === "ko") === "ko" ? KOREAN : ENGLISH;
}

export function localWords(): Words {
  const set = ["LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"].map((name) => Deno.env.get(name)).find(Boolean);
  return wordsFor(set ?? navigator.language);
}
