// deno-lint-ignore-file react-no-danger -- Only gil's own assets, and markup that was rendered with escaping, are set so.
import type { VNode } from "preact";
import { crypto } from "../../../../plumbing/base/builtins.ts";
import { ALL_UNFOLDED, type MonitorView } from "../../../view/monitor.ts";
import type { Words } from "../words/english.ts";
import { markup, renderBody, titleOf } from "./body.tsx";
import cards from "./styles/cards.css" with { type: "text" };
import details from "./styles/details.css" with { type: "text" };
import firstScreen from "./styles/first-screen.css" with { type: "text" };
import header from "./styles/header.css" with { type: "text" };
import journey from "./styles/journey.css" with { type: "text" };
import live from "./styles/live.css" with { type: "text" };
import narrow from "./styles/narrow.css" with { type: "text" };
import theme from "./styles/theme.css" with { type: "text" };

/** A later sheet overrides an earlier one. */
const STYLE: string = [theme, header, cards, firstScreen, journey, details, live, narrow].join("");

const ICON = "data:image/svg+xml," + encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-12 -12 24 24"><circle r="11" fill="#2456b8"/>' +
    '<path d="M-5 0l3.5 4l6.5-8" fill="none" stroke="#fff" stroke-width="2.5"/></svg>',
);

/** Every page begins with these bytes, by which gil knows a file that it may replace. */
export const PREAMBLE = "<!doctype html><!-- gil monitor -->";

export interface Page {
  readonly words: Words;
  readonly title: string;
  /** From `renderBody`. */
  readonly body: string;
  readonly script?: string;
  /** Left out where a host sets its own. */
  readonly policy?: string;
}

/** What a live page's script says by itself. */
export type ScriptWords = Pick<Words, "code" | "stale" | "staleCauses" | "notices">;

export function scriptWords({ code, stale, staleCauses, notices }: Words): ScriptWords {
  return { code, stale, staleCauses, notices };
}

/** A browser hashes the text as it parsed it, with any CRLF of a Windows checkout turned into LF. */
function hashSource(text: string): string {
  return `'sha256-${crypto().createHash("sha256").update(text.replaceAll("\r\n", "\n")).digest("base64")}'`;
}

/** Allows this very style sheet and script, and nothing else. */
export function policyFor(script?: string): string {
  const scripted = script ? [`script-src ${hashSource(script)}`, "connect-src 'self'"] : [];
  const fixed = ["img-src data:", "base-uri 'none'", "form-action 'none'"];
  return ["default-src 'none'", `style-src ${hashSource(STYLE)}`, ...scripted, ...fixed].join("; ");
}

function Html({ words, title, body, script, policy }: Page): VNode {
  return (
    <html lang={words.code}>
      <head>
        <meta charset="utf-8" />
        {policy && <meta http-equiv="Content-Security-Policy" content={policy} />}
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <link rel="icon" href={ICON} />
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        {script && <div id="stale" role="alert" data-words={JSON.stringify(scriptWords(words))} />}
        <div id="view" dangerouslySetInnerHTML={{ __html: body }} />
        {script && <div id="notice" role="status" />}
        {script && <script type="module" dangerouslySetInnerHTML={{ __html: script }} />}
      </body>
    </html>
  );
}

export function renderDocument(page: Page): string {
  return `${PREAMBLE}${markup(<Html {...page} />, page.words)}\n`;
}

/** One file with everything unfolded inside it, which runs no script and makes no request. */
export function renderStandalone(view: MonitorView, words: Words): string {
  const body = renderBody(view, {
    words,
    isUnfolded: ALL_UNFOLDED,
    isLive: false,
    answering: "elsewhere",
    otherProjects: [],
  });
  return renderDocument({ words, title: titleOf(view, words), body, policy: policyFor() });
}
