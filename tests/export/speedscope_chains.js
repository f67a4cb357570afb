// Has speedscope import a trace, and prints what it made of it: "track;caller;callee self" lines.
import { readFileSync } from "node:fs";
import { launchBrowser } from "../web/browser.js";

const viewer = new URL("../../node_modules/speedscope/dist/release/index.html", import.meta.url);

async function importAndExport(path) {
    const browser = await launchBrowser();
    try {
        const page = await browser.newPage();
        await page.goto(viewer.href);
        await page.setInputFiles("input[type=file]", path);
        const download = page.waitForEvent("download");
        await page.getByText("Export").click();
        return JSON.parse(readFileSync(await (await download).path(), "utf8"));
    } finally {
        await browser.close();
    }
}

function addChains(weights, profile, frames) {
    const stack = [profile.name.match(/\), (.*) \(tid \d+\)$/)[1]];
    let last = 0;
    for (const event of profile.events) {
        const chain = stack.join(";");
        if (stack.length > 1 && event.at > last)
            weights.set(chain, (weights.get(chain) ?? 0) + event.at - last);
        last = event.at;
        if (event.type === "O") stack.push(frames[event.frame].name);
        else stack.pop();
    }
}

const file = await importAndExport(process.argv[2]);
const weights = new Map();
for (const profile of file.profiles) addChains(weights, profile, file.shared.frames);
for (const chain of [...weights.keys()].sort()) console.log(chain, weights.get(chain));
