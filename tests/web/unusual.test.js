// Profiles that are odd, empty or extreme.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { emuprof, folder, open, report } from "./support.js";

const MARKUP = "</script><img src=x onerror=document.title='broken'><!--";
const ODD_NAMES = [MARKUP, '"it\'s" &amp; \\ #=%', "caf\\xe9\\xff", "w".repeat(2000)];

test("odd names stay text in every view, and survive the fragment", async () => {
    const user = await open("names", "view=functions");
    for (const name of ODD_NAMES) {
        await user.page.locator(".table .name").getByText(name, { exact: true }).click();
        assert.equal((await user.fragment()).fn, name);
        assert.equal(await user.page.textContent("#panel h2"), name);
    }
    await user.press("5", "3", "1", "2");
    assert.equal((await user.hover(0.2, 2)).title, MARKUP);
    assert.equal((await user.hover(0.2, 0)).title, `[${MARKUP}]`);
    assert.equal(await user.text("#notices"), MARKUP);
    assert.equal(await user.page.title(), `${MARKUP} · emuprof`);
    assert.equal(await user.page.locator("img").count(), 0);
});

test("a metric other than the first has its own unit, and every view opens", async () => {
    const sample = new URL("../profile/samples/version2.emuprof.json", import.meta.url).pathname;
    emuprof(["report", sample, "--metric", "peak", "--format", "json", "-o", "peak.emuprof.json"]);
    const user = await open("peak", "view=functions");
    assert.match(await user.page.textContent("body"), /300 bytes/);
    assert.match(await user.text("#notices"), /greatest of its parts/);
    await user.press("2", "3", "4", "5", "1");
    assert.ok((await user.labelTexts()).includes("copy"));
});

test("a label that does not fit is cut with an ellipsis, inside its box", async () => {
    const user = await open("names", "view=flame");
    const labels = await user.labels();
    const { text, x, width } = labels.find(
        (label) => label.text[0] === "w" && label.y > 81 && label.x < 9,
    );
    const [right] = await user.point(0.1, 3);
    assert.match(text, /^w+…w+$/);
    assert.ok(x + width <= right && x + width > right - 20);
    assert.ok(labels.every((label) => !label.squashed));
});

test("recursion 100,000 deep opens, scrolls to its end, and counts once", async () => {
    const user = await open("recursion", "fn=odd");
    assert.deepEqual(await user.panel("Callers"), [["even", "500", "50,000×"]]);
    for (const key of ["1", "2"]) {
        await user.press(key);
        assert.ok(!(await user.labelTexts()).includes("bottom"));
        await user.press("End");
        assert.ok((await user.labelTexts()).includes("bottom"));
    }
    await user.press("3", "End");
    assert.match(await user.text(".caption"), /the nearest 200/);
    await user.press("1");
    await user.selectRange(0.6, 0.8);
    await user.press("4");
    const [, , , , share] = (await user.table()).find(([name]) => name === "even");
    assert.equal(share, "100%");
});

test("200 threads start folded but for the busiest, and scroll in every way", async () => {
    const user = await open("crowd");
    const top = async () => (await user.zoom())[2];
    assert.equal((await user.hover(0.002, 2)).title, "step0");
    assert.ok((await user.labelTexts()).includes("task20"));
    await user.hover(-0.1, 5);
    await user.wheel(0, 190);
    assert.equal(await top(), 10);
    await user.drag(await user.point(0.5, 15), await user.point(0.5, 5));
    assert.equal(await top(), 20);
    await user.drag(await user.point(0.995, 5), await user.point(0.995, 40));
    assert.ok((await user.labelTexts()).includes("task199"));
    assert.equal(await user.find("step100"), "1 stretch · 0.5%");
    await user.press("Enter");
    assert.ok((await user.labelTexts()).includes("task100"));
});

test("a long table builds only the rows in sight, and still reaches its last", async () => {
    const user = await open("crowd", "view=functions");
    assert.ok((await user.table()).length < 60);
    await user.press("End");
    assert.equal((await user.table()).at(-1)[0], "task");
    const row = await user.page.locator("tr.selected").boundingBox();
    assert.ok(row.y + row.height <= (await user.page.locator(".caption").boundingBox()).y + 1);
});

test("each core has its lanes, and a range covers them all", async () => {
    const user = await open("cores", "range=300_500");
    assert.equal((await user.hover(0.39, 4)).title, "listen");
    assert.equal(await user.hover(0.41, 4), null);
    assert.deepEqual(await user.panel("Hottest"), [
        ["draw", "200", "66.7%"],
        ["listen", "100", "33.3%"],
    ]);
});

test("each view of two cores counts both, and a core's moment is found on its own axis", async () => {
    const user = await open("cores", "fn=listen");
    await user.page.click("#panel >> text=show");
    assert.deepEqual((await user.fragment()).mark, "1_1_0_400");
    await user.press("Escape", "2");
    assert.equal((await user.hover(0.9, 1)).Total, "400 instructions 28.6%");
    await user.press("5");
    assert.deepEqual(
        (await user.table()).map((row) => row.slice(0, 2)),
        [
            ["boot ", "1,000"],
            ["radio thread", "400"],
        ],
    );
});

test("a wall-time profile never speaks of instructions", async () => {
    const user = await open("wall", "fn=filter");
    assert.match(await user.text("#facts"), /^1,000 µs of host wall time/);
    assert.equal((await user.hover(0.3, 2)).Total, "200 µs");
    for (const key of ["1", "2", "3", "4", "5"]) {
        await user.press(key);
        assert.doesNotMatch(await user.text("body"), /instruction/);
    }
});

test("a fault, its chain, inexactness and the host's notes are in the header", async () => {
    const user = await open("fault");
    const notices = (await user.text("#notices")).replace(/\s+/g, " ");
    assert.match(await user.text("#facts .bad"), /the firmware faulted/);
    assert.match(notices, /Stopped in \[logger\] › log › format/);
    assert.doesNotMatch(notices, /faulted/);
    assert.match(notices, /up to 42 instructions may be miscounted/);
    assert.match(notices, /0x40001000 was pinned to 1/);
});

test("a baseline has no timeline, and opens on the flame graph", async () => {
    report("rtos", "--format", "baseline", "-o", "baseline.emuprof.json");
    const user = await open("baseline", "range=1_9&fn=scale");
    assert.equal((await user.hover(0.2, 2)).Total, "400 instructions 40.0%");
    assert.doesNotMatch(await user.text("#tabs"), /Timeline|Source/);
    await user.press("i", "r", "]", "2", "3", "4");
});

test("an empty profile says so", async () => {
    const user = await open("empty");
    assert.match(await user.text("#view"), /This profile is empty/);
    await user.press("i", "2", "]", "Escape");
});

test("the page is the same bytes each time, and holds no name outside its data", () => {
    const page = report("names", "--format", "html");
    writeFileSync(
        join(folder, "copy.emuprof.json"),
        readFileSync(join(folder, "names.emuprof.json")),
    );
    assert.equal(report("copy", "--format", "html"), page);
    assert.ok(!page.includes("onerror"));
});
