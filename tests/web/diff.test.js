// The comparison of "before" and "after" of sketches.c.
import assert from "node:assert/strict";
import { test } from "node:test";
import { emuprof, openFile } from "./support.js";

function openDiff(base, next, status, fragment) {
    const files = [base, next].map((name) => `${name}.emuprof.json`);
    emuprof(["diff", ...files, "--format", "html", "-o", "diff.html"], status);
    return openFile("diff.html", fragment);
}

test("growth is red, shrinkage is blue, and removed code has a box", async () => {
    const user = await openDiff("before", "after", 1);
    assert.match(await user.text("#facts"), /Regression[^]*800 → 890/);
    // Each is as wide as its greater side: 400, 300, 200, 100 and 40.
    const [steady, slower, faster, dropped] = [390, 690, 890, 995].map((at) => at / 1040);
    const redness = async (at) => {
        const [red, , blue] = await user.colourAt(at, 2);
        return red - blue;
    };
    assert.ok(Math.abs(await redness(steady)) < 15);
    assert.ok((await redness(slower)) > 50);
    assert.ok((await redness(faster)) < -30);
    assert.ok((await redness(dropped)) < (await redness(faster)));
    assert.deepEqual(await user.hover(slower, 2), {
        title: "slower",
        Total: "100 → 300 +200 +200.00%",
        Self: "100 → 300 +200",
        Calls: "1 → 3 +2",
    });
    assert.equal((await user.hover(dropped, 2)).Total, "100 → 0 -100 -100.00%");
    await user.click(dropped, 2, 2);
    assert.ok((await user.labelTexts()).includes("dropped  (removed)"));
    assert.match(await user.text("#panel .heading"), /dropped[^]*removed/);
});

test("each other flame graph leaves out what has no width there", async () => {
    const user = await openDiff("before", "after", 1);
    const names = async (key) => {
        await user.press(key);
        const third = (await user.labels()).filter(({ y }) => y > 62 && y < 81);
        return third.sort((a, b) => a.x - b.x).map(({ text }) => text.slice(0, 2));
    };
    assert.deepEqual(await names("2"), ["sl", "dr", "fa", "fr"]);
    assert.deepEqual((await names("3")).sort(), ["dr", "fa", "sl", "st"]);
    assert.deepEqual(await names("4"), ["st", "sl", "fa", "fr"]);
});

test("the table ranks functions by their part in the change", async () => {
    const user = await openDiff("before", "after", 1, "view=functions");
    assert.deepEqual((await user.table()).slice(0, 4), [
        ["slower", "+200", "100", "300", "+200", "+2", ""],
        ["dropped", "-100", "100", "0", "-100", "-1", ""],
        ["faster", "-50", "200", "150", "-50", "0", ""],
        ["leaf", "+40", "0", "40", "+40", "+7", ""],
    ]);
    assert.equal(await user.find("er"), "2 functions · +150");
});

test("equal runs pass with nothing changed, and runs that cannot be compared say why", async () => {
    const same = await openDiff("names", "names", 0, "view=changes");
    assert.match(await same.text("#facts"), /Passes/);
    assert.match(await same.text("#panel"), /No function changed/);
    const unlike = await openDiff("rtos", "wall", 2);
    assert.match(await unlike.text("body"), /Cannot be compared[^]*wall/);
});
