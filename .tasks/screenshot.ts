/** Makes the README's picture from the demo's Monitor page. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { findCommand } from "../plumbing/system/search-path.ts";
import { deno } from "./deno.ts";

const WIDTH = 1100;
const MARGIN = 13;

const folder = Deno.makeTempDirSync();
try {
  const file = join(folder, "demo.html");
  Deno.env.set("LANGUAGE", "en");
  await deno("run", "-A", "fixtures/demo/run.ts", file);

  await using browser = await chromium.launch({
    executablePath: findCommand("chromium"),
    args: ["--disable-lcd-text"],
  });
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 1000 } });
  await page.goto(pathToFileURL(file).href);
  await page.click("#why > details > summary");
  const { y, height } = (await page.locator("#why").boundingBox())!;
  await page.screenshot({
    path: "manual/monitor.webp",
    quality: 75,
    clip: { x: 0, y: 0, width: WIDTH, height: y + height + MARGIN },
  });
} finally {
  Deno.removeSync(folder, { recursive: true });
}
