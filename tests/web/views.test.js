// The flame graphs, tables, panel and header, on the profile "rtos" of sketches.c.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, open } from "./support.js";

function contrast(...colours) {
    const linear = (part) => (part <= 10 ? part / 3294.6 : ((part / 255 + 0.055) / 1.055) ** 2.4);
    const [a, b] = colours.map(
        ([r, g, blue]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(blue) + 0.05,
    );
    return Math.max(a / b, b / a);
}

test("the header has the firmware, the total, busy and idle, load and the stop", async () => {
    const user = await open("rtos");
    assert.equal(await user.page.title(), "sketch.elf · emuprof");
    assert.deepEqual((await user.text("#facts")).split("\n"), [
        "1,000 instructions",
        "busy 900 (90.0%)",
        "idle 100 (10.0%)",
        "load 45.0% of 2,000 ticks",
        "stopped: the firmware exited",
    ]);
    assert.doesNotMatch(await (await open("sleepy")).text("#facts"), /load/);
});

test("the flame graph has each call path, the heaviest first", async () => {
    const user = await open("rtos", "view=flame");
    assert.deepEqual(await user.hover(0.39, 2), {
        title: "filter",
        Total: "400 instructions 40.0%",
        Self: "300 instructions 30.0%",
        Calls: "4",
    });
    assert.equal(await user.hover(0.41, 2), null);
    await user.click(0.6, 2, 2);
    assert.deepEqual(await user.zoom("flame"), [550, 700, 0]);
    assert.equal(await user.find("scale"), "2 boxes · 15.0%");
    await user.press("Enter");
    assert.deepEqual(await user.zoom("flame"), [0, 150, 0]);
});

test("bottom-up joins a function's own instructions, and splits them by caller", async () => {
    const user = await open("rtos", "view=bottomup&fn=scale");
    const { x } = (await user.labels()).find(({ text, y }) => text === "scale" && y < 43);
    const left = x / (await user.page.locator(".boxes").boundingBox()).width;
    assert.deepEqual(await user.hover(left + 0.05, 0), {
        title: "scale",
        Self: "150 instructions 15.0%",
    });
    assert.deepEqual(await user.hover(left + 0.05, 1), {
        title: "filter",
        "Through here": "100 instructions 10.0%",
    });
    assert.deepEqual(await user.hover(left + 0.12, 3), {
        title: "[logger]",
        "Through here": "50 instructions 5.0%",
    });
});

test("the table sorts by any column, either way, and a search narrows it", async () => {
    const user = await open("rtos", "view=functions");
    const names = async () => (await user.table()).map(([name]) => name);
    assert.deepEqual((await user.table())[0], [
        "filter",
        "300",
        "30.0%",
        "400",
        "40.0%",
        "4",
        "",
        "",
        "",
    ]);
    await user.page.click("th >> text=Calls");
    assert.deepEqual((await user.table())[0], [
        "scale",
        "150",
        "15.0%",
        "150",
        "15.0%",
        "8",
        "18.8",
        "40",
        "",
    ]);
    await user.page.click("th >> text=Total");
    assert.deepEqual((await names()).slice(0, 2), ["work", "filter"]);
    await user.press("Enter");
    assert.deepEqual((await names()).slice(0, 2), ["init", "reset"]);
    await user.page.click("th >> text=Function");
    assert.equal(await user.find("or"), "2 functions · 70.0%");
    assert.deepEqual(await names(), ["format", "work"]);
});

test("a selected function shows its callers and callees, and is lit in every view", async () => {
    const user = await open("rtos", "view=functions");
    await user.press("ArrowDown");
    assert.deepEqual(await user.panel("Callers"), [["work", "400", "4×"]]);
    assert.deepEqual(await user.panel("Callees"), [["scale", "100", "5×"]]);
    await user.page.click("#panel .ranked:has-text('scale')");
    assert.deepEqual(await user.panel("Callers"), [
        ["filter", "100", "5×"],
        ["format", "50", "3×"],
    ]);
    assert.match(await user.text("tr.selected"), /^scale/);

    await user.press("2");
    const lit = await user.colourAt(0.09, 3);
    assert.ok(Math.max(...lit) < 100);
    assert.deepEqual(await user.colourAt(0.595, 3), lit);
    await user.press("1");
    assert.deepEqual(await user.colourAt(0.63, 3), lit);
    await user.click(0.3, 1);
    assert.notDeepEqual(await user.colourAt(0.63, 3), lit);
});

test("the worst call and a masked stretch lead to their place in the timeline", async () => {
    const user = await open("rtos", "view=contexts&fn=scale");
    assert.deepEqual(await user.panel("Per call"), [
        ["Least", "10", ""],
        ["Mean", "18.8", ""],
        ["Worst", "40", "show"],
    ]);
    await user.page.click("#panel >> text=show");
    assert.deepEqual(await user.zoom(), [590, 670, 0]);
    await user.press("5");
    assert.deepEqual(await user.rows(".table + .table tbody tr"), [
        ["[boot] › reset › init", "60", "2", "20"],
    ]);
    await user.page.click("button:text-is('20')");
    assert.deepEqual(await user.zoom(), [0, 100, 8]);
});

test("contexts have their share, their runs and their deepest stack", async () => {
    const user = await open("rtos", "view=contexts");
    const rows = await user.table();
    assert.deepEqual(rows[0], ["worker thread", "550", "55.0%", "2", "", "", "136"]);
    assert.deepEqual(rows.find(([name]) => name === "SysTick exception").slice(1), [
        "100",
        "10.0%",
        "2",
        "50",
        "50",
        "",
    ]);
    await user.page.click("td >> text=worker");
    assert.match(
        await user.text("#panel"),
        /Deepest stack: 136 bytes\s+\[worker\]\s+›\s+work\s+›\s+filter/,
    );
});

test("a handler's mean run leaves out its idle, as the report does", async () => {
    const user = await open("waiting_handler", "view=contexts&idle=show");
    const [, total, , entries, mean] = (await user.table())[0];
    assert.deepEqual([total, entries, mean], ["990", "1", "30"]);
});

test("help opens and closes by keyboard, and keys typed in the search stay there", async () => {
    const user = await open("rtos");
    await user.press("?");
    assert.match(await user.text("dialog[open]"), /Zoom about the pointer/);
    await user.press("Escape", "Control+f", "2", "t");
    assert.ok(await user.page.isHidden("dialog"));
    assert.deepEqual(await user.fragment(), { find: "2t" });
    await user.press("Escape", "2");
    assert.deepEqual(await user.fragment(), { view: "flame" });
});

for (const colorScheme of ["light", "dark"]) {
    test(`the ${colorScheme} theme follows the system, and all 200 functions' labels are readable`, async () => {
        const user = await open("crowd", "view=bottomup&panel=off", { colorScheme });
        const page = await user.colourAt(0.5, 20);
        assert.equal(page[0] > 128, colorScheme === "light");
        const swatches = async () =>
            user.page.$$eval(".swatch", (all) => all.map((swatch) => swatch.style.background));
        await user.page.setViewportSize({ width: 800, height: 5400 });
        await user.press("4");
        const parts = (colour) => colour.match(/\d+/g).map(Number);
        const text = parts(await user.page.evaluate(() => getComputedStyle(document.body).color));
        const colours = new Set(await swatches());
        assert.ok(colours.size > 40);
        for (const colour of colours) assert.ok(contrast(parts(colour), text) >= 4.5, colour);
        await user.press("t", "3");
        assert.notEqual((await user.colourAt(0.5, 20))[0] > 128, page[0] > 128);
    });
}

test("a function has the same colour in another run", async () => {
    const [before, after] = [await open("before", "view=flame"), await open("after", "view=flame")];
    assert.equal((await before.hover(0.72, 2)).title, "faster");
    assert.equal((await after.hover(0.9, 2)).title, "faster");
    assert.deepEqual(await before.colourAt(0.72, 2), await after.colourAt(0.9, 2));
    assert.notDeepEqual(await after.colourAt(0.3, 2), await after.colourAt(0.9, 2));
});

for (const deviceScaleFactor of [1.5, 2]) {
    test(`the canvas has a pixel for each of the screen's at a density of ${deviceScaleFactor}`, async () => {
        const user = await open("rtos", "", { deviceScaleFactor });
        await user.page.setViewportSize({ width: 1100, height: 600 });
        await user.settle();
        const { width, height } = await user.page.locator(".boxes").boundingBox();
        const pixels = await user.page.$eval(".boxes", (canvas) => [canvas.width, canvas.height]);
        assertNear(pixels, [width * deviceScaleFactor, height * deviceScaleFactor], 0.51);
        assert.equal((await user.hover(0.3, 2)).title, "filter");
    });
}

test("on a phone no view is wider than the window, and tooltips stay inside it", async () => {
    const viewport = { width: 360, height: 640 };
    const user = await open("names", "", { viewport });
    for (const key of ["5", "4", "3", "1", "2"]) {
        await user.press(key);
        assert.equal(await user.page.evaluate(() => document.body.scrollWidth), viewport.width);
    }
    for (const [fraction, row] of [
        [0.01, 3],
        [0.39, 2],
        [0.57, 3],
        [0.99, 0],
    ]) {
        assert.ok(await user.hover(fraction, row));
        const { x, y, width, height } = await user.page.locator("#tooltip").boundingBox();
        assert.ok(x >= 0 && y >= 0 && x + width <= viewport.width && y + height <= viewport.height);
    }
});
