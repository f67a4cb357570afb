// Every figure says what it is of, and whether it is exact.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, csvRows, emuprof, open, openFile, run, STEPS, toNumber } from "./support.js";

run("web_rtos", "real", ...STEPS, "--deadline", "2000");
const frames = csvRows("real", "frame");
const late = frames.filter(({ ticks }) => Number(ticks) > 2000);
const worstOf = (name) =>
    Number(csvRows("real", "function").find((row) => row.function === name).call_most);

test("in a sampled timeline, a job that ran twice with a sleep between is two calls", async () => {
    const user = await openFile("real.html", "idle=show&timeline=0_500000_0&panel=off");
    assert.match(await user.text(".caption"), /Decimated/);
    // It begins at about 3,000, and again after 15 ticks of 20,000.
    for (const at of [30_000, 390_000]) {
        const { title, Total } = await user.hover(at / 500_000, 2);
        assert.equal(title, "store");
        assertNear(toNumber(Total), worstOf("store"), 600);
    }
    assert.notEqual((await user.hover(0.4, 2))?.title, "store");
});

test("a call that began before a recorded frame's record says that it is cut off", async () => {
    const user = await open("frames", "frame=76543");
    const step = await user.hover(0.5, 2);
    assert.deepEqual(
        [step.title, step.Total, step["Starts at"]],
        ["step", "at least 1,090 instructions", undefined],
    );
    assert.match(await user.text("#tooltip"), /Cut off: it began before and goes on after/);
    assert.equal((await user.hover(0.5, 3)).Total, "850 instructions");
});

test("the worst call is shown whole and in its own lane, though that was folded", async () => {
    const user = await open("rivals", "fn=copy&view=functions");
    await user.page.click("#panel >> text=show");
    assert.equal((await user.fragment()).mark, "0_2_0_21900");
    const { Total, title } = await user.hover(0.5, 5);
    assert.deepEqual([title, Total], ["copy", "400 instructions"]);
    assert.match(await user.text("#tooltip"), /in low/);
});

test("in a sampled run, the worst call is found in the samples or in a recorded frame", async () => {
    for (const name of ["flush_log", "step"]) {
        const user = await openFile("real.html", `fn=${name}`, {
            viewport: { width: 1280, height: 420 },
        });
        await user.page.click("#panel >> text=show");
        const { mark, timeline, "part.timeline": part } = await user.fragment();
        const top = Number((part ?? timeline).split("_")[2]);
        assert.ok(top > 0);
        assert.equal(mark.split("_")[1], "2", "its depth");
        let tip;
        for (let row = 0; row < 9 && tip?.title !== name; row++) tip = await user.hover(0.5, row);
        assert.equal(tip?.title, name);
        assertNear(toNumber(tip.Total), worstOf(name), part ? 0 : 300);
    }
});

test("a range that ends where idle was cut out does not take in that idle", async () => {
    const user = await open("waits", "panel=off");
    await user.page.keyboard.down("Shift");
    await user.click(0.2, 3);
    await user.page.keyboard.up("Shift");
    await user.press("i");
    assert.equal(await user.text("#controls .chip"), "Range of 80 instructions ×");
});

test("with idle hidden, the ruler and the tooltips keep the run's positions", async () => {
    const user = await open("waits", "panel=off");
    const labels = await user.labels();
    // The axis has 200 instructions, and 900 of idle are cut out after the first 80.
    for (const [text, at] of [
        ["60", 60],
        ["1,000", 100],
        ["1,080", 180],
    ]) {
        assertNear(
            labels.find((label) => label.text === text).x - 5,
            (await user.point(at / 200, 0))[0],
            1,
        );
    }
});

test("with idle hidden, what counts idle says so and adds up, and no caller vanishes", async () => {
    const user = await open("waits", "fn=poll&view=functions");
    assert.deepEqual((await user.rows("#panel section:first-child tr"))[0], [
        "Self",
        "80",
        "40.0%",
    ]);
    assert.deepEqual((await user.panel("In all"))[0], ["Self", "980", ""]);
    assert.deepEqual(await user.panel("Hottest lines"), [["wait.c:8 ", "980", "100%"]]);
    assert.match(
        await user.text("#panel"),
        /In all · with idle[^]*Per call · with idle[^]*Hottest lines · with idle/,
    );
    assert.deepEqual(await user.panel("Callers"), [
        ["send", "80", "2×"],
        ["nap", "0", "1×"],
    ]);
    assert.match(await user.text("thead"), /Per call\s+with idle/);
    await user.press("i");
    assert.doesNotMatch(await user.text("main"), /with idle/);
});

test("in a sampled range, Contexts marks its estimates and labels what is of the whole run", async () => {
    const user = await open("decimated", "view=contexts&range=200_500&context=worker");
    assert.deepEqual((await user.table())[0].slice(0, 2), ["worker thread", "≈ 250"]);
    assert.match(await user.text(".caption"), /of this range. Estimated/);
    assert.match(await user.text("thead"), /Total\s+Entries\s+whole run/);
    assert.match(await user.text(".table + .table thead"), /Longest\s+whole run/);
    assert.match(
        await user.text("#panel"),
        /Deepest stack: 136 bytes · whole run[^]*filter\s+≈ 250/,
    );
});

test("a search matches the names that are shown, and the full ones only failing that", async () => {
    const user = await open("templates", "view=functions");
    const names = (await user.table()).map(([name]) => name);
    assert.equal(await user.find("/^std::/"), "2 functions · 25.0%");
    for (const name of names) assert.match(await user.find(name), /^1 function/);
    assert.equal(await user.find("sort<int*>(int*"), "1 function · 20.0%");
});

test("in the bottom-up graph, a search's share is that of the boxes that it counts", async () => {
    const user = await open("rtos", "view=bottomup");
    assert.equal(await user.find("work"), "1 box · 15.0% self");
    assert.equal(await user.find("log"), "1 function · not in this view");
});

test("a key steps through the late frames, and one without a record is still explained", async () => {
    const user = await openFile("real.html", "fn=sort");
    await user.press("l", "l");
    assert.equal((await user.fragment()).frame, late[1].frame);
    assert.ok(await user.inSight(".culprit"));
    const culprit = await user.text(".culprit");
    assert.match(culprit, /^≈ [^]* more in \[logger\][^]*flush_log/);
    assertNear(toNumber(culprit), late[1].ticks - frames[5].ticks, 0.2 * late[1].ticks);
    await user.press("Escape");
    assert.match(await user.text("#panel"), /Only the slowest few frames/);
    await user.press("L", "L");
    assert.equal((await user.fragment()).frame, late.at(-1).frame);
});

test("a merged profile says so, has the sums, and leads to no timeline", async () => {
    emuprof(["merge", "real.emuprof.json", "real.emuprof.json", "-o", "merged.emuprof.json"]);
    const user = await open("merged", "fn=store");
    assert.match(await user.text("#notices"), /2 runs/);
    const { calls } = csvRows("real", "function").find((row) => row.function === "store");
    assert.deepEqual((await user.rows("#panel tr"))[2], ["Calls", String(2 * calls), ""]);
    assert.doesNotMatch(await user.text("body"), /Timeline|show/);
    await user.press("Escape");
    await user.page.locator(".worst button").first().click();
    assert.match(await user.text("#panel"), /logger/);
    await user.press("2", "3", "4", "5", "]", "l");
});
