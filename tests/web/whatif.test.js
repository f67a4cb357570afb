// The page of `emuprof whatif`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { emuprof, openFile, STEPS } from "./support.js";

function whatif(...args) {
    const firmware = join(process.env.FIRMWARE, "web_rtos.elf");
    return emuprof(["whatif", firmware, "--top", "4", "--max-instructions", "1500000", ...args]);
}

test("it names the best candidate, numbers them all, and no two labels overlap", async () => {
    const [best] = whatif(...STEPS, "--format", "csv")
        .split("\n")
        .map((row) => row.split(","))
        .filter(([, speedup]) => speedup === "50");
    whatif(...STEPS, "-o", "whatif.html");
    const user = await openFile("whatif.html", "", { ready: "main" });
    const latency = Number(best[2]).toFixed(2);
    assert.match(await user.text(".best"), new RegExp(`^Best: ${best[0]}. .* ${latency}%.*ranked`));
    assert.equal(await user.text("h2"), `1. ${best[0]}`);
    const boxes = await user.page.$$eval("text, td", (all) =>
        all.map((label) => label.getBoundingClientRect().toJSON()),
    );
    const overlap = (a, b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.ok(
        boxes.length > 30 && boxes.every((a) => boxes.every((b) => a === b || !overlap(a, b))),
    );
});

test("where a timer paces the frames, it says that nothing gains, and what to do", async () => {
    whatif("--frame", "tick", "-o", "paced.html");
    const user = await openFile("paced.html", "", { ready: "main" });
    assert.match(await user.text("main"), /No candidate gains[^]*--frame-end/);
});

test("one huge point is drawn beyond the scale, and does not flatten the rest", async () => {
    const firmware = join(process.env.FIRMWARE, "web_lopsided.elf");
    emuprof(["whatif", firmware, "--frame", "frame", "-o", "lopsided.html"]);
    const user = await openFile("lopsided.html", "", { ready: "main" });
    const plot = user.page.locator("figure:has-text('Frames per tick')").first();
    assert.equal(await plot.locator(".beyond").count(), 1);
    const heights = await plot
        .locator("circle")
        .evaluateAll((all) => all.map((point) => point.cy.baseVal.value));
    // Halving `heavy` about doubles the rate, and removing it gains hundreds of times that.
    assert.ok(heights[0] - heights[2] > 20);
});
