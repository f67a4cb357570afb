// Times the page on one profile, beside the npm speedscope viewer on the same run.
//
//     node tests/web/bench.js EMUPROF PROFILE.emuprof.json
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./browser.js";

const OPENINGS = 5;
const FRAMES = 60;
const VIEWS = ["timeline", "flame", "bottomup"];

const [emuprof, profile] = process.argv.slice(2);
if (!profile) {
    console.error("Usage: node tests/web/bench.js EMUPROF PROFILE.emuprof.json");
    process.exit(2);
}

const quantile = (times, fraction) =>
    [...times].sort((a, b) => a - b)[Math.ceil(fraction * times.length) - 1];

/** Runs in the page. Both viewers name the document once they have read the profile. */
function timeFirstDrawing() {
    window.drawn = new Promise((done) => {
        const poll = () => {
            if (/.[-·] (speedscope|emuprof)$/.test(document.title)) {
                requestAnimationFrame(() => setTimeout(() => done(performance.now())));
            } else {
                requestAnimationFrame(poll);
            }
        };
        poll();
    });
}

/** Runs in the page. A frame lasts from its wheel event until the browser has painted it. */
async function timeFrame(move) {
    const canvas = document.querySelector("canvas.boxes");
    const { x, y, width } = canvas.getBoundingClientRect();
    const place = { clientX: x + 0.4 * width, clientY: y + 60, cancelable: true };
    let start = 0;
    requestAnimationFrame(() => (start += performance.now()));
    const before = performance.now();
    canvas.dispatchEvent(new WheelEvent("wheel", { ...place, ...move }));
    start -= performance.now() - before;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}

/** Zooms in, pans and zooms out. Other load disturbs the page's own CPU time far less. */
async function timeFrames(tab) {
    const session = await tab.context().newCDPSession(tab);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const cpuTime = async () => {
        const { metrics } = await session.send("Performance.getMetrics");
        return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
    };
    const moves = [{ deltaY: -60 }, { deltaX: 25 }, { deltaY: 60 }];
    const times = { wall: [], CPU: [] };
    await tab.evaluate("drawn");
    // As a reader's would, the pointer lies on a box, which is then described in every frame.
    const { x, y, width } = await tab.locator("canvas.boxes").boundingBox();
    await tab.mouse.move(x + 0.4 * width, y + 60);
    for (let i = 0; i < FRAMES; i++) {
        const before = await cpuTime();
        times.wall.push(
            await tab.evaluate(timeFrame, moves[Math.floor((moves.length * i) / FRAMES)]),
        );
        times.CPU.push((await cpuTime()) - before);
    }
    return times;
}

async function visit(browser, url, measure) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.addInitScript(timeFirstDrawing);
    await page.goto(url, { waitUntil: "commit" });
    await page.waitForFunction(() => window.drawn, null, { timeout: 120_000 });
    const result = await measure(page);
    await page.close();
    return result;
}

/** As the speedscope command does it: a script beside the viewer hands over the file. */
function speedscopeUrl(folder, file) {
    const script = join(folder, "profile.js");
    const base64 = readFileSync(file).toString("base64");
    writeFileSync(script, `speedscope.loadFileFromBase64("run.speedscope.json", "${base64}")`);
    const viewer = createRequire(import.meta.url).resolve("speedscope/dist/release/index.html");
    return `${pathToFileURL(viewer)}#localProfilePath=${script}`;
}

async function compare(browser, folder) {
    const [page, exported] = ["html", "speedscope"].map((format) => {
        const file = join(folder, `run.${format}`);
        execFileSync(emuprof, ["report", profile, "--format", format, "-o", file]);
        return file;
    });
    const urls = [pathToFileURL(page).href, speedscopeUrl(folder, exported)];
    const openings = [[], []];
    for (let i = 0; i < OPENINGS * urls.length; i++) {
        openings[i % 2].push(await visit(browser, urls[i % 2], (tab) => tab.evaluate("drawn")));
    }
    const [ours, theirs] = openings.map((times) => quantile(times, 0.5));
    const row = (name, file, time) =>
        `${name.padEnd(12)}${(statSync(file).size / 1e6).toFixed(2).padStart(7)} MB, draws in ${time.toFixed(0)} ms`;
    console.log(`${row("page", page, ours)}, ${(theirs / ours).toFixed(1)}x as fast as speedscope`);
    console.log(row("speedscope", exported, theirs));
    for (const view of VIEWS) {
        const times = await visit(browser, `${urls[0]}#view=${view}`, timeFrames);
        const figures = Object.entries(times).map(([clock, all]) => {
            const [median, slow] = [0.5, 0.95].map((fraction) =>
                quantile(all, fraction).toFixed(1),
            );
            return `${clock} median ${median} ms, 95th percentile ${slow} ms`;
        });
        console.log(`${view.padEnd(12)}a frame of pan or zoom: ${figures.join("; ")}`);
    }
}

const scratch = mkdtempSync(join(tmpdir(), "emuprof-bench-"));
const chromium = await launchBrowser();
try {
    await compare(chromium, scratch);
} finally {
    await chromium.close();
    rmSync(scratch, { recursive: true });
}
