// Pages of real runs, against `emuprof report`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { scatter } from "../../web/arrays.js";
import { csvRows, emuprof, open, openFile, report, toNumber } from "./support.js";

const DUKTAPE = join(process.env.FIRMWARE, "duktape_m4_O2.elf");
const TALL = { viewport: { width: 1366, height: 1200 } };

emuprof(["run", DUKTAPE, "-q", "-o", "duktape"]);
emuprof(["run", DUKTAPE, "-q", "-o", "folded"], 0, { RA8_EMU_PROFILE_MAX_NODES: "1000" });
emuprof(["run", join(process.env.FIRMWARE, "demo.elf"), "-q", "--frame", "run_frame"]);

/** Scrolls through the table, and gives "self total calls" by name. */
async function wholeTable(user) {
    const figures = {};
    for (let top = 0, more = true; more; top += 1000) {
        more = await user.page.$eval(
            ".table",
            (table, y) => (table.scrollTop = y) === table.scrollTop,
            top,
        );
        await user.settle();
        for (const [name, self, , total, , calls] of await user.table()) {
            figures[name] = [self, total, calls].map(toNumber).join(" ");
        }
    }
    return figures;
}

function reportedTable(name) {
    const rows = csvRows(name, "function");
    return Object.fromEntries(
        rows.map((row) => [row.function, `${row.self} ${row.total} ${row.calls}`]),
    );
}

test("the page that a run writes has the report's figures for every function", async () => {
    const user = await openFile("duktape.html", "view=functions", TALL);
    assert.deepEqual(await wholeTable(user), reportedTable("duktape"));
    assert.equal(
        await user.text("#facts strong"),
        report("duktape").match(/[\d,]+ instructions/)[0],
    );
});

test("a folded tree says so, and its functions' figures are those of the whole tree", async () => {
    const user = await openFile("folded.html", "view=functions", TALL);
    assert.match(await user.text("#notices"), /folded call paths/);
    assert.deepEqual(await wholeTable(user), reportedTable("duktape"));
});

test("a flame graph's box has the sum of the folded stacks below it", async () => {
    const stacks = report("duktape", "--format", "folded").trim().split("\n");
    const user = await openFile("duktape.html", "view=flame");
    for (const fraction of [0.02, 0.6, 0.9]) {
        let path = "";
        for (let row = 0; row < 8; row++) {
            const { title, Total } = await user.hover(fraction, row);
            path += `${title};`;
            const below = stacks.filter((stack) =>
                stack.replace(/ (?=\d+$)/, ";").startsWith(path),
            );
            assert.equal(
                toNumber(Total),
                below.reduce((sum, stack) => sum + Number(stack.match(/\d+$/)), 0),
            );
        }
    }
});

test("contexts and frames have the report's figures", async () => {
    const user = await openFile("demo.html", "view=contexts");
    const shown = (await user.table()).map(([, total, , entries, , , stack]) =>
        [total, entries, stack].map(toNumber),
    );
    const reported = csvRows("demo", "thread").map((row) =>
        [row.total, row.entries, row.stack_bytes].map(Number),
    );
    assert.deepEqual(shown, reported);

    const frames = csvRows("demo", "frame");
    const worst = frames.reduce((a, b) => (Number(b.ticks) > Number(a.ticks) ? b : a));
    await user.page.locator(".worst button").first().click();
    const [[, instructions], [, ticks]] = await user.panel(`Frame ${worst.frame}`);
    assert.deepEqual(
        [instructions, ticks].map(toNumber),
        [worst.instructions, worst.ticks].map(Number),
    );
    assert.equal(
        (await user.table()).reduce((sum, [, total]) => sum + toNumber(total), 0),
        toNumber(instructions),
    );
    assert.match(await user.text(".culprit"), /log_write_page/);
});

test("zoomed out, each frame of the demo is a box, and a run of them has a label", async () => {
    const user = await openFile("demo.html", "panel=off");
    const { start, instructions } = csvRows("demo", "frame")[20];
    const total = toNumber(await user.text("#facts strong"));
    const tip = await user.hover((Number(start) + instructions / 2) / total, 4);
    assert.equal(tip.title, "run_frame");
    assert.doesNotMatch(await user.text("#tooltip"), /stretches/);
    assert.ok((await user.labelTexts()).includes("run_frame"));
});

test("a box that stands for several calls says so", async () => {
    const user = await openFile("demo.html", "panel=off&timeline=0_1000000_0");
    const labels = await user.labelTexts();
    assert.ok(labels.includes("main"));
    assert.ok(labels.some((label) => label.endsWith("(several calls)")));
});

test("the source view has the report's lines and inlines, and text only when asked", async () => {
    const lines = csvRows("demo", "line").filter((row) => row.function === "draw_line");
    const plain = await open("demo", "view=source&fn=draw_line");
    const shown = await plain.rows(".listing tr[data-line]", "td");
    assert.deepEqual(
        Object.fromEntries(shown.map(([own, , line]) => [line, toNumber(own.replace(/ .*/, ""))])),
        Object.fromEntries(lines.map(({ line, self }) => [line, Number(self)])),
    );
    assert.match(await plain.text(".source"), /holds no source text/);

    report("demo", "--format", "html", "--source", "-o", "source.html");
    const user = await openFile("source.html", "fn=draw_dial");
    await user.page.click("text=All lines and 1 inlined function");
    const inlined = csvRows("demo", "function", "--inlines").find(
        (row) => row.inlined_in === "draw_dial",
    );
    const [name, own] = (await user.rows(".inlines .ranked")).at(-1);
    assert.deepEqual([name, toNumber(own)], ["sine", Number(inlined.self)]);
    await user.page.click(".inlines >> text=sine");
    assert.match(await user.text("tr.selected .code"), /return sines\[/);
});

const KEYS = [
    ..."123456+-adfrcnN[]ipt0",
    "Escape",
    "End",
    "Enter",
    "Shift+ArrowDown",
    "Shift+ArrowRight",
];

for (const [seed, format] of ["json", "baseline"].entries()) {
    test(`after random gestures on a ${format} profile, its fragment reopens the same view`, async () => {
        report("demo", "--format", format, "-o", `${format}.emuprof.json`);
        const user = await open(format, "find=draw");
        let draws = seed << 16;
        const below = (limit) => Math.floor(scatter(draws++) * limit);
        const place = () => [below(1300), 160 + below(300)];
        for (let step = 0; step < 60; step++) {
            if (below(3) > 0) await user.press(KEYS[below(KEYS.length)]);
            else if (below(2) > 0) await user.drag(place(), place());
            else await user.page.mouse.click(...place());
        }
        await user.page.click("#tabs button");
        const fragment = new URLSearchParams(await user.fragment());
        const again = await openFile(`${format}.html`, fragment);
        assert.deepEqual(await again.labelTexts(), await user.labelTexts());
        assert.equal(await again.text("#panel"), await user.text("#panel"));
    });
}
