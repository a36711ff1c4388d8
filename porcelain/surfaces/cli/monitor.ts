import { resolve } from "node:path";
import { isInteractive } from "../../../plumbing/base/terminal.ts";
import { encode, quotePath } from "../../../plumbing/base/text.ts";
import type { Command, Context } from "../../../plumbing/cli/command.ts";
import { projectRoot } from "../../../plumbing/store/store.ts";
import { ALL_FOLDED, ALL_UNFOLDED } from "../../view/monitor.ts";
import { readMonitor } from "../monitor/read-view.ts";
import { renderText } from "../monitor/terminal-text.ts";
import { localWords } from "../monitor/words/choose-language.ts";

async function showText({ place, out }: Context): Promise<void> {
  const columns = (out.isTerminal && Deno.consoleSize().columns) || undefined;
  out.result(await readMonitor(place, ALL_FOLDED), (view) => renderText(view, localWords(), columns));
}

async function writePage({ args, place, out }: Context): Promise<void> {
  const { renderStandalone } = await import("../monitor/page/document.tsx");
  const html = renderStandalone(await readMonitor(place, ALL_UNFOLDED), localWords());
  if (args.operands.length === 0) return args.has("json") ? out.json({ html }) : out.bytes(encode(html));
  const file = resolve(place.folder, args.operands[0]);
  (await import("../monitor/save-page.ts")).savePage(file, html);
  out.result({ file }, () => `Wrote ${quotePath(file)}`);
}

async function serve(context: Context): Promise<void> {
  const { out, err, clearProgress } = context;
  const { MonitorServer } = await import("../monitor/server.ts");
  await using server = new MonitorServer(projectRoot(context.place.folder));
  const address = server.addressOf(projectRoot(context.place.folder));
  function announce(url: string, remark: string): void {
    clearProgress();
    out.result({ url }, () => url);
    out.flush();
    if (!out.framing.json) err.text(remark);
    err.flush();
  }

  if (!isInteractive() || !out.isTerminal) {
    announce(address, "This address can only read. To approve as well: gil monitor --window");
    return await server.finished;
  }
  while (true) {
    const key = server.tokens.issueKey();
    announce(`${address}#${key.text}`, "The first page to open this address can approve. Stop with Ctrl-C.");
    await key.used;
  }
}

async function showWindow(context: Context): Promise<void> {
  const opened = await (await import("../monitor/window.ts")).openWindow(projectRoot(context.place.folder));
  context.out.result(
    opened,
    ({ reused }) => (reused ? "The Monitor window now shows this project." : "Opened the Monitor window."),
  );
}

async function hostWindow(context: Context): Promise<void> {
  await (await import("../monitor/window-host.ts")).hostWindow(projectRoot(context.place.folder));
}

const FORMS = { "html": writePage, "serve": serve, "window": showWindow, "host-window": hostWindow };

export const monitor: Command = {
  summary: "Show what is being tried, what counts as success and what happens next",
  usage: "[--window | --serve | --html [FILE]]",
  example: "gil monitor --html ../monitor.html",
  operands: [0, 1],
  flags: {
    "window": { help: "Open the live page in a window of its own, where you can approve" },
    "serve": { help: "Serve the live page on this computer, and print its address" },
    "html": { help: "Write one page that works offline, to FILE or else to stdout" },
    "host-window": { help: "Be the process behind the window, which --window starts by itself" },
  },
  run(context) {
    const { args } = context;
    const [chosen, another] = Object.entries(FORMS).filter(([flag]) => args.has(flag));
    if (another) throw args.misuse(`--${chosen[0]} and --${another[0]} cannot be given together.`);
    if (args.operands.length > 0 && !args.has("html")) {
      throw args.misuse(`gil monitor does not expect "${args.operands[0]}". A file goes with --html.`);
    }
    return (chosen?.[1] ?? showText)(context);
  },
};
