// The strip of frames, on the profile "frames" of sketches.c.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, report } from "./support.js";

test("a click near the one slow frame of 100,000 opens it in full, with its culprit", async () => {
    const user = await open("frames");
    assert.match(
        await user.text("#frames"),
        /100,000 frames[^]*median 100[^]*worst 1,000[^]*1 past 500/,
    );
    const { x, y, width } = await user.page.locator(".strip").boundingBox();
    await user.page.mouse.move(x + 0.76543 * width + 2, y + 20);
    assert.deepEqual(await user.tip(), {
        title: "Frame 76543",
        Instructions: "1,000",
        Ticks: "1,000",
        "Against the median": "+900",
        "Past the deadline": "500",
    });
    await user.page.mouse.click(x + 0.76543 * width + 2, y + 20);
    await user.settle();

    assert.match(await user.text(".caption"), /Full resolution/);
    const flush = await user.hover(0.5, 3);
    assert.deepEqual(
        [flush.title, flush.Total, flush["Starts at"]],
        ["flush", "850 instructions", "60"],
    );
    assert.match(await user.text(".culprit"), /850[^]*flush/);
    assert.deepEqual(await user.panel("Hottest"), [
        ["flush", "850", "85.0%"],
        ["step", "100", "10.0%"],
        ["receive", "50", "5.0%"],
    ]);
    await user.page.click(".culprit >> button");
    await user.press("4");
    assert.deepEqual(await user.rows("tr.selected"), [
        ["flush", "850", "85.0%", "850", "85.0%", "1", ""],
    ]);
});

test("a range inside a frame counts from the frame's start, and Escape steps back out", async () => {
    const user = await open("frames", "frame=76543&range=1040_1140");
    assert.match(await user.text("#panel"), /Range 900 to 1,000/);
    assert.deepEqual(
        (await user.panel("Hottest")).map((row) => row.slice(0, 2)),
        [
            ["receive", "50"],
            ["step", "40"],
            ["flush", "10"],
        ],
    );
    await user.press("Escape");
    assert.equal(await user.text("#controls"), "Frame 76543 ×");
    await user.press("Escape");
    assert.deepEqual(await user.fragment(), {});
});

test("a frame with no flight record opens as a range of the sampled timeline", async () => {
    const user = await open("frames");
    await user.page.click("text=typical");
    assert.match(await user.text("#panel"), /Frame 7, the typical one/);
    await user.press("]");
    assert.deepEqual(await user.fragment(), { frame: "8" });
    assert.match(await user.text("#panel"), /Frame 8[^]*Estimated/);
    await user.press("Escape", "[");
    assert.equal((await user.fragment()).frame, "99999");
});

test("a filter closes the timeline up, so a frame is not looked for there", async () => {
    report("frames", "--exclude", "flush", "--format", "json", "-o", "filtered.emuprof.json");
    const user = await open("filtered", "frame=76544");
    assert.match(await user.text("#panel"), /Frame 76544[^]*show the whole run/);
    assert.deepEqual((await user.panel("Hottest"))[0], ["step", "10,000,000", ">99.9%"]);
});
