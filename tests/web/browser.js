// Starts Chromium: the one on PATH, or the one that CHROMIUM names.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export function launchBrowser() {
    const onPath = () => execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath() });
}
