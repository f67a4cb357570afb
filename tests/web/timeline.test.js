// The timeline and its gestures, on the profile "rtos" of sketches.c.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, open, ROUND_WIDTH } from "./support.js";

// Each lane has a band, and then a row for each depth. The busiest is first, and the idle one is folded.
const WORKER = 0;
const FILTER = WORKER + 2;
const LOGGER = 4;
const BOOT = 8;
const TICK = 12;
const SLEEPER = 13;

const openTimeline = (fragment = "", options = {}) =>
    open("rtos", `panel=off&${fragment}`, { ...ROUND_WIDTH, ...options });

test("contexts have lanes on one axis, and a tooltip has a call's exact figures", async () => {
    const user = await openTimeline();
    const labels = await user.labelTexts();
    for (const text of ["SysTick", "boot", "worker", "55.0%", "0", "200", "800"]) {
        assert.ok(labels.includes(text), text);
    }
    assert.match(await user.text(".caption"), /Full resolution/);
    assert.deepEqual(await user.hover(0.3, FILTER), {
        title: "filter",
        Total: "400 instructions",
        Self: "300 instructions",
        "Other contexts": "50 instructions",
        "Starts at": "200",
        "In the whole run": "400 (40.0%)",
    });
    const tick = await user.hover(0.82, TICK);
    assert.deepEqual([tick.Total, tick["Starts at"]], ["50 instructions", "800"]);
    assert.equal(await user.hover(0.6, TICK), null);
});

test("a preempted call is faded, and idle is grey", async () => {
    const user = await openTimeline();
    const saturation = async (...place) => {
        const colour = await user.colourAt(...place);
        return Math.max(...colour) - Math.min(...colour);
    };
    const running = await saturation(0.35, FILTER);
    assert.ok((await saturation(0.425, FILTER)) < running / 3);
    assert.ok((await saturation(0.425, FILTER)) > 0);
    await user.click(-0.1, SLEEPER);
    assert.ok((await saturation(0.98, SLEEPER + 1)) < running / 3);
});

test("the wheel zooms about the pointer, and sideways it pans", async () => {
    const user = await openTimeline();
    await user.hover(0.25, FILTER);
    await user.wheel(0, -120);
    const [from, to] = await user.zoom();
    assert.ok(to - from < 800);
    assertNear(from + (to - from) / 4, 250, 0.1);
    await user.wheel(100, 0);
    assertNear((await user.zoom())[0], from + (to - from) / 10, 0.1);
    for (let i = 0; i < 3; i++) await user.wheel(0, 120);
    assert.equal(await user.zoom(), undefined);
});

test("a touchpad's pinch and two fingers both zoom about their middle", async () => {
    const user = await openTimeline("", { hasTouch: true });
    const session = await user.page.context().newCDPSession(user.page);
    const touch = async (type, fractions) => {
        const points = await Promise.all(fractions.map((fraction) => user.point(fraction, FILTER)));
        const touchPoints = points.map(([x, y], id) => ({ x, y, id }));
        await session.send("Input.dispatchTouchEvent", { type, touchPoints });
        await user.settle();
    };
    await touch("touchStart", [0.3, 0.5]);
    await touch("touchMove", [0.2, 0.6]);
    await touch("touchEnd", []);
    assertNear(await user.zoom(), [200, 700, 0], 1);
    assert.equal((await user.fragment()).fn, undefined);

    await user.press("0");
    await user.hover(0.5, FILTER);
    await user.page.keyboard.down("Control");
    await user.wheel(0, -20);
    const [from, to] = await user.zoom();
    assert.ok(from > 50);
    assertNear(from + to, 1000, 0.1);
});

test("a drag pans and stops at the end, and a double-click fits", async () => {
    const user = await openTimeline("timeline=200_400_0");
    await user.drag(await user.point(0.75, FILTER), await user.point(0.25, FILTER));
    assert.deepEqual(await user.fragment(), { panel: "off", timeline: "300_500_0" });
    for (let i = 0; i < 2; i++)
        await user.drag(await user.point(0.01, 0), await user.point(0.99, 0));
    assert.deepEqual(await user.zoom(), [0, 200, 0]);
    await user.click(0.9, WORKER + 1, 2);
    assert.deepEqual(await user.zoom(), [100, 700, 0]);
    await user.click(0.1, TICK, 2);
    assert.equal(await user.zoom(), undefined);
});

test("a zoom that glides ends where it was going", async () => {
    const user = await openTimeline("", { reducedMotion: "no-preference" });
    await user.click(0.6, FILTER + 1, 2);
    await user.page.waitForFunction(() =>
        document.querySelector(".boxes").labels.some(({ text, x }) => text === "560" && x === 242),
    );
    assert.deepEqual(await user.zoom(), [550, 650, 0]);
});

test("the minimap chooses the part shown, and then moves it", async () => {
    const user = await openTimeline();
    const { x, y } = await user.page.locator(".minimap").boundingBox();
    await user.drag([x + 600, y + 9], [x + 800, y + 9]);
    assert.deepEqual(await user.zoom(), [600, 800, 0]);
    await user.drag([x + 700, y + 9], [x + 400, y + 9]);
    assert.deepEqual(await user.zoom(), [300, 500, 0]);
    await user.page.mouse.click(x + 800, y + 9);
    assert.deepEqual(await user.zoom(), [700, 900, 0]);
});

test("a dragged range gives every view that range's figures", async () => {
    const user = await openTimeline();
    await user.selectRange(0.6, 0.35);
    await user.press("p");
    assert.deepEqual(await user.panel("Hottest"), [
        ["filter", "150", "60.0%"],
        ["tick", "50", "20.0%"],
        ["scale", "50", "20.0%"],
    ]);
    await user.press("4");
    assert.deepEqual((await user.table()).at(-1), ["work", "0", "0%", "200", "80.0%", ""]);
    await user.press("2");
    assert.equal((await user.hover(0.1, 0)).Total, "200 instructions 80.0%");
    await user.press("Escape");
    assert.equal((await user.hover(0.1, 0)).Total, "550 instructions 55.0%");
});

test("with Shift, a drag or a click among the boxes makes the range", async () => {
    const user = await openTimeline();
    await user.page.keyboard.down("Shift");
    await user.drag(await user.point(0.1, FILTER), await user.point(0.3, FILTER));
    assert.equal((await user.fragment()).range, "100_300");
    await user.click(0.75, LOGGER + 1);
    assert.equal((await user.fragment()).range, "700_900");
});

test("idle collapses out of the axis, and starts so where it is most of the run", async () => {
    const user = await open("sleepy");
    assert.match(await user.text(".caption"), /Idle is cut out/);
    assert.equal((await user.hover(0.5, 2)).title, "step");
    assert.deepEqual(await user.panel("Hottest"), [["step", "100", "100%"]]);
    await user.page.click("text=Hide idle");
    assert.equal((await user.hover(0.5, 2)).Idle, "900 instructions");
    assert.deepEqual((await user.panel("Hottest"))[1], ["step", "100", "10.0%"]);
});

test("a click on a lane's name folds it", async () => {
    const user = await openTimeline();
    await user.click(-0.1, WORKER);
    assert.equal((await user.hover(0.75, WORKER + 2)).title, "log");
    assert.equal((await user.hover(0.2, WORKER)).title, "[worker]");
    await user.click(-0.1, WORKER);
    assert.equal((await user.hover(0.3, FILTER)).title, "filter");
});

test("a search counts its matches and their share, dims the rest, and steps through them", async () => {
    const user = await openTimeline("timeline=0_100_0");
    assert.equal(await user.find("SCALE"), "2 stretches · 15.0%");
    await user.press("Enter");
    assert.deepEqual(await user.zoom(), [550, 650, 0]);
    await user.press("Enter");
    assert.deepEqual(await user.zoom(), [825, 925, 0]);
    assert.equal(await user.text("#found"), "2 of 2 stretches · 15.0%");
    await user.page.click("#previous");
    assert.deepEqual(await user.zoom(), [550, 650, 0]);

    const dimmed = await user.colourAt(0.5, FILTER);
    assert.equal(await user.find("/^(filter|scale)$/"), "2 stretches · 45.0%");
    assert.ok(Math.min(...(await user.colourAt(0.5, FILTER))) < Math.min(...dimmed) - 20);
    assert.equal(await user.find("/(/"), "Not a valid expression");
});

test("the keyboard zooms, pans, moves between boxes and makes a range", async () => {
    const user = await openTimeline();
    await user.press("+", "ArrowRight");
    assert.deepEqual(await user.zoom(), [350, 850, 0]);
    await user.press("r");
    assert.equal((await user.fragment()).range, "350_850");
    await user.press("Escape", "-");
    assert.deepEqual(await user.fragment(), { panel: "off" });

    await user.press("Shift+ArrowDown", "Shift+ArrowDown");
    assert.equal((await user.tip()).title, "filter");
    await user.press("Shift+ArrowDown", "Enter");
    assert.deepEqual(await user.fragment(), { panel: "off", fn: "scale", timeline: "550_650_0" });
    await user.press("0");
    await user.click(0.42, TICK);
    await user.press("Shift+ArrowRight");
    assert.equal((await user.tip())["Starts at"], "800");
});

test("the view lives in the fragment, and a fragment that makes no sense is ignored", async () => {
    const user = await openTimeline();
    await user.click(0.3, FILTER, 2);
    await user.find("sca");
    const labels = await user.labels();
    await user.fragment();
    await user.page.reload();
    await user.page.waitForSelector("body[data-ready]");
    await user.settle();
    assert.deepEqual(await user.labels(), labels);
    assert.equal(await user.page.inputValue("#find"), "sca");

    await user.page.evaluate(() => {
        location.hash = "view=no&timeline=9_x&range=5&frame=3&fn=gone&open=77&mark=1_2&panel=off";
    });
    await user.fragment();
    assert.equal((await user.hover(0.05, BOOT + 2)).title, "init");
});

test("a decimated timeline gives its resolution, and marks what is estimated", async () => {
    const user = await open("decimated");
    assert.match(await user.text(".caption"), /Decimated: one sample for each 10 instructions/);
    // It does not mark its returns, so it cannot say that the call went on after the interrupt.
    assert.equal((await user.hover(0.3, FILTER)).Total, "≈ 200 instructions");
    assert.match(await user.text("#tooltip"), /may be a part of a call/);
    assert.equal(await user.hover(0.425, FILTER), null);
    await user.selectRange(0.2, 0.4);
    assert.match(await user.text("#panel"), /Estimated from one sample for each 10 instructions/);
});
