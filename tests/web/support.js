// Writes pages with the real command, and drives them as a user would. CTest sets the variables.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "./browser.js";

const RULER_HEIGHT = 24;
const ROW_HEIGHT = 19;

export const folder = mkdtempSync(join(tmpdir(), "emuprof-web-"));
execFileSync(process.env.SKETCHES, [folder]);
/** Started by the first test that opens a page. */
let browser;
let complaints = [];

afterEach(async () => {
    await Promise.all(browser?.contexts().map((context) => context.close()) ?? []);
    const found = complaints;
    complaints = [];
    assert.deepEqual(found, [], "the page made a request or wrote to the console");
});

after(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true });
});

/** Gives the command's standard output. */
export function emuprof(args, status = 0, variables = {}) {
    const env = { ...process.env, ...variables };
    const options = { env, cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 };
    const result = spawnSync(process.env.EMUPROF, args, options);
    assert.equal(result.status, status, result.stderr);
    return result.stdout;
}

export function run(firmware, name, ...args) {
    emuprof(["run", join(process.env.FIRMWARE, `${firmware}.elf`), "-q", "-o", name, ...args]);
}

/** For firmware/rtos.c: each step of its control thread is a frame. */
export const STEPS = ["--frame", "step", "--frame-end", "step_done"];

export function report(name, ...args) {
    return emuprof(["report", `${name}.emuprof.json`, ...args]);
}

/** The rows of a CSV report, as objects. */
export function csvRows(name, by, ...args) {
    const [titles, ...rows] = report(name, "--format", "csv", "--by", by, ...args)
        .trim()
        .split(/\r?\n/)
        .map((line) => [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)])
        .map((fields) => fields.map(([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? plain));
    return rows.map((row) => Object.fromEntries(titles.map((title, i) => [title, row[i]])));
}

export const toNumber = (text) => Number(text.match(/-?[\d,.]+/)[0].replaceAll(",", ""));

export function assertNear(actual, expected, tolerance) {
    const near = [actual].flat().every((x, i) => Math.abs(x - [expected].flat()[i]) <= tolerance);
    assert.ok(near, `${actual} is not within ${tolerance} of ${expected}`);
}

/** Keeps what the chart last wrote, since a canvas has no text to read back. */
function recordLabels() {
    const pen = CanvasRenderingContext2D.prototype;
    const { fillText, setTransform } = pen;
    pen.setTransform = function (...args) {
        this.canvas.labels = [];
        setTransform.apply(this, args);
    };
    pen.fillText = function (text, x, y, ...rest) {
        const { width } = this.measureText(text);
        this.canvas.labels.push({
            text,
            x,
            y,
            width,
            colour: this.fillStyle,
            squashed: rest.length > 0,
        });
        fillText.call(this, text, x, y, ...rest);
    };
}

/** A place in a chart is a fraction of its width and a row; row -1 is the ruler. */
class Driver {
    constructor(page) {
        this.page = page;
    }

    /** Waits until the page has drawn all that it was asked to. */
    settle() {
        return this.page.evaluate(
            () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
        );
    }

    /** The page writes it on a shorter timer than this one, and timers fire in order. */
    async fragment() {
        const hash = await this.page.evaluate(
            () => new Promise((done) => setTimeout(() => done(location.hash), 90)),
        );
        return Object.fromEntries(new URLSearchParams(hash.slice(1)));
    }

    async zoom(key = "timeline") {
        return (await this.fragment())[key]?.split("_").map(Number);
    }

    async point(fraction, row) {
        const { x, width } = await this.page.locator(".minimap").boundingBox();
        const { y } = await this.page.locator(".boxes").boundingBox();
        return [x + fraction * width, y + RULER_HEIGHT + (row + 0.5) * ROW_HEIGHT];
    }

    async hover(fraction, row) {
        await this.page.mouse.move(...(await this.point(fraction, row)));
        await this.settle();
        return this.tip();
    }

    async click(fraction, row, clickCount = 1) {
        await this.page.mouse.click(...(await this.point(fraction, row)), { clickCount });
        await this.settle();
    }

    async drag(from, to) {
        const { mouse } = this.page;
        await mouse.move(...from);
        await mouse.down();
        await mouse.move(...to, { steps: 3 });
        await mouse.up();
        await this.settle();
    }

    async selectRange(from, to) {
        await this.drag(await this.point(from, -1), await this.point(to, -1));
    }

    async wheel(x, y) {
        await this.page.mouse.wheel(x, y);
        await this.settle();
    }

    async press(...keys) {
        for (const key of keys) {
            await this.page.keyboard.press(key);
            await this.settle();
        }
    }

    /** Back is -1, and Forward 1. */
    async go(steps) {
        await this.fragment();
        await this.page.evaluate(
            (count) =>
                new Promise((done) => {
                    addEventListener("popstate", () => done(), { once: true });
                    history.go(count);
                }),
            steps,
        );
        await this.settle();
    }

    scrollOf(selector) {
        return this.page.$eval(selector, (element) => element.scrollTop);
    }

    /** Whether all of it is in the window, and not scrolled or covered away. */
    inSight(selector) {
        return this.page
            .locator(selector)
            .first()
            .evaluate((element) => {
                const { left, top, bottom } = element.getBoundingClientRect();
                return [top + 2, bottom - 2].every((y) =>
                    element.contains(document.elementFromPoint(left + 8, y)),
                );
            });
    }

    async find(text) {
        await this.page.fill("#find", text);
        await this.settle();
        return this.text("#found");
    }

    text(selector) {
        return this.page.locator(selector).first().innerText();
    }

    /** Each match's innermost pieces of text. */
    rows(selector, cells = ":is(th, td, .name, .figure, .count, .share)") {
        return this.page.$$eval(
            selector,
            (rows, kinds) =>
                rows.map((row) =>
                    [...row.querySelectorAll(kinds)]
                        .filter((cell) => !cell.querySelector(kinds))
                        .map((cell) => cell.textContent),
                ),
            cells,
        );
    }

    table() {
        return this.rows(".table:first-child tbody tr");
    }

    panel(title) {
        return this.rows(`#panel section:has(h3:text("${title}")) :is(.ranked, tr)`);
    }

    /** The tooltip's title, and each of its figures by name; or null. */
    async tip() {
        if (await this.page.isHidden("#tooltip")) return null;
        const figures = (await this.rows("#tooltip tr")).map(([name, ...rest]) => [
            name,
            rest.join(" "),
        ]);
        return {
            title: await this.page.textContent("#tooltip h2"),
            ...Object.fromEntries(figures),
        };
    }

    labels() {
        return this.page.$eval(".boxes", (canvas) => canvas.labels);
    }

    async labelTexts() {
        return (await this.labels()).map(({ text }) => text);
    }

    /** Red, green and blue, read from a copy so that the browser has nothing to warn of. */
    async colourAt(fraction, row) {
        return this.page.$eval(
            ".boxes",
            (canvas, [x, y]) => {
                const { left, top } = canvas.getBoundingClientRect();
                const pen = new OffscreenCanvas(1, 1).getContext("2d");
                const offset = [left - x, top - y].map((n) => Math.round(n * devicePixelRatio));
                pen.drawImage(canvas, ...offset);
                return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
            },
            await this.point(fraction, row),
        );
    }
}

/** At this width, the timeline of "rtos" without the panel has 1,000 pixels. */
export const ROUND_WIDTH = { viewport: { width: 1137, height: 700 } };

export async function openFile(
    file,
    fragment = "",
    { ready = "body[data-ready]", ...options } = {},
) {
    const url = pathToFileURL(join(folder, file)).href;
    browser ??= await launchBrowser();
    const page = await browser.newPage({
        viewport: { width: 1366, height: 768 },
        reducedMotion: "reduce",
        ...options,
    });
    page.setDefaultTimeout(60_000);
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.stack));
    page.on(
        "request",
        (request) => request.url().startsWith(url) || complaints.push(request.url()),
    );
    await page.addInitScript(recordLabels);
    await page.goto(`${url}#${fragment}`);
    await page.waitForSelector(ready);
    const driver = new Driver(page);
    await driver.settle();
    return driver;
}

export function open(name, fragment, options) {
    report(name, "--format", "html", "-o", `${name}.html`);
    return openFile(`${name}.html`, fragment, options);
}
