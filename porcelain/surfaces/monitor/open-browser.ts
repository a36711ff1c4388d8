import { join } from "node:path";

type Environment = Readonly<Record<string, string>>;

const ON_PATH = [
  "google-chrome",
  "google-chrome-stable",
  "chromium",
  "chromium-browser",
  "microsoft-edge",
  "brave-browser",
];
const MAC_APPLICATIONS = ["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"];
const WINDOWS_PROGRAMS = [
  "Google/Chrome/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
  "BraveSoftware/Brave-Browser/Application/brave.exe",
];

function chromiumFamily(env: Environment): string[] {
  if (Deno.build.os === "darwin") {
    return MAC_APPLICATIONS.map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
  }
  if (Deno.build.os !== "windows") return ON_PATH;
  const folders = [env["ProgramFiles"], env["ProgramFiles(x86)"], env["LOCALAPPDATA"]].filter(Boolean);
  return WINDOWS_PROGRAMS.flatMap((program) => folders.map((folder) => join(folder, program)));
}

function defaultBrowser(): string[] {
  if (Deno.build.os === "windows") return ["rundll32", "url.dll,FileProtocolHandler"];
  return [Deno.build.os === "darwin" ? "open" : "xdg-open"];
}

/** Whether it started, and did not fail before the page arrived. One that hands over to a running browser ends well. */
async function launch([program, ...args]: string[], env: Environment, arrival: Promise<boolean>): Promise<boolean> {
  let child: Deno.ChildProcess;
  try {
    const silent = { stdin: "null", stdout: "null", stderr: "null" } as const;
    child = new Deno.Command(program, { args, env, clearEnv: true, detached: true, ...silent }).spawn();
  } catch {
    return false;
  }
  return await Promise.race([arrival.then(() => true), child.status.then(({ success }) => success)]);
}

/** Opens an address in a window of its own, or else in the default browser. `arrival` says whether the page came. */
export async function openBrowser(url: string, env: Environment, arrival: Promise<boolean>): Promise<boolean> {
  const commands = [...chromiumFamily(env).map((program) => [program, `--app=${url}`]), [...defaultBrowser(), url]];
  for (const command of commands) {
    if (await launch(command, env, arrival)) return await arrival;
  }
  return false;
}
