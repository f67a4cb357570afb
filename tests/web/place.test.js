// The page keeps the reader's place, and the keys work from anywhere.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, openFile, run, STEPS } from "./support.js";

run("web_rtos", "real", ...STEPS, "--deadline", "2000", "--source");
run("demo", "demo", "--source");

const SHORT = { viewport: { width: 1280, height: 400 } };

async function lanes(user) {
    const labels = await user.labels();
    return labels
        .filter(({ x }) => x === 7 || x === 20)
        .map(({ text }) => text)
        .join("");
}

test("the busy lanes come first, the rest are folded, and frames keep the scroll", async () => {
    const user = await openFile("real.html");
    assert.equal(await lanes(user), "▾storage▾logger▾control▸SysTick▸SVCall▸boot");
    assert.equal(await user.text("#notices"), "");
    const short = await openFile("real.html", "frame=3", SHORT);
    await short.press("ArrowDown", "]");
    assert.equal((await short.zoom("part.timeline"))[2], 3);
});

test("c folds a lane and opens it again, reaches a folded one, and C opens all", async () => {
    const user = await openFile("real.html");
    await user.press("c");
    assert.match(await lanes(user), /^▸storage▾logger/);
    await user.press("c", ...Array(16).fill("Shift+ArrowDown"), "c");
    assert.match(await lanes(user), /^▾storage▾logger▾control▸SysTick▸SVCall▾boot/);
    await user.press("C");
    assert.doesNotMatch(await lanes(user), /▸/);
});

test("Back and Forward retrace the steps, each with its zoom, and leave the theme", async () => {
    const user = await open("rtos");
    const places = [];
    for (const keys of [["+"], ["2", "+"], ["4"], ["ArrowDown"], ["/", "s", "c"]]) {
        await user.press(...keys);
        places.push(await user.fragment());
    }
    await user.page.click("#theme");
    for (const place of places.toReversed().slice(1)) {
        await user.go(-1);
        assert.deepEqual(await user.fragment(), { ...place, theme: "dark" });
    }
    assert.equal(await user.text("[aria-selected=true]"), "Timeline");
    await user.go(4);
    assert.equal(await user.page.inputValue("#find"), "sc");
});

test("opening and closing a frame keeps the zoom, and a double-click is one click", async () => {
    const user = await openFile("real.html");
    await user.press("+", "+");
    const [zoom, labels] = [await user.zoom(), await user.labelTexts()];
    await user.page.locator(".strip").dblclick();
    assert.ok((await user.fragment()).frame);
    await user.press("+", "Escape");
    assert.deepEqual([await user.zoom(), await user.labelTexts()], [zoom, labels]);

    const [name] = (await user.panel("Hottest"))[12];
    await user.page.locator("#panel .ranked").nth(12).dblclick();
    assert.equal((await user.fragment()).fn, name);
    await user.press("0");
    assert.equal(await user.zoom(), undefined);
});

test("the arrows move in the table that was used last, and among a function's lines", async () => {
    const user = await openFile("real.html", "view=contexts");
    await user.page.locator(".table + .table td:nth-child(2)").first().click();
    await user.press("End");
    assert.equal(
        await user.page.locator(".table + .table tbody tr:last-child.selected").count(),
        1,
    );
    assert.equal((await user.fragment()).context, undefined);

    const source = await openFile("demo.html", "view=source&fn=draw_line");
    await source.press("ArrowDown", "ArrowDown");
    const ran = await source.rows(".listing tr[data-line]:not(.unrun)", "td");
    assert.deepEqual(await source.rows("tr.selected", "td"), [ran[1]]);
});

test("a hottest line is scrolled to every time, and a new order is read from the top", async () => {
    const user = await openFile("demo.html", "fn=_dtoa_r", SHORT);
    for (const leave of [
        () => user.press("2"),
        () => user.page.$eval(".source", (e) => (e.scrollTop = 1e6)),
        () => {},
    ]) {
        await user.page.click("#panel section:has(h3:text('Hottest lines')) .ranked");
        assert.ok(await user.inSight("tr.selected"));
        await leave();
    }
    const table = await open("crowd", "view=functions");
    for (const change of [() => table.page.click("th >> text=Total"), () => table.find("step")]) {
        await table.page.$eval(".table", (element) => (element.scrollTop = 900));
        await change();
        assert.equal(await table.scrollOf(".table"), 0);
    }
});

test("a masked stretch's chain is whole in the panel, and a recursion is counted", async () => {
    const user = await open("recursion", "view=contexts&stretch=0");
    const chain = async () => (await user.text("#panel .chain")).replace(/\s+/g, "");
    assert.equal(await chain(), "[boot]›main›(even›odd)×50,000›bottom");
    await user.page.locator("td >> text=boot").first().click();
    assert.match(await user.text("#panel"), /Deepest stack/);
    assert.equal(await chain(), "[boot]›main›(even›odd)×50,000›bottom");
});

test("a search that finds no function leads to inlined code, a context or source text", async () => {
    const user = await openFile("demo.html");
    assert.match(await user.find("/^sine$/"), /^\d functions? · inlined there$/);
    await user.press("Enter");
    assert.match(await user.text("tr.selected .code"), /return sines\[/);
    assert.equal(await user.find("[boot]"), "1 context");
    await user.press("Enter");
    assert.match(await user.text("tr.selected"), /^boot/);
    assert.equal(await user.find("rung == 0"), "1 source line");
    await user.press("Enter");
    assert.match(await user.text("tr.selected .code"), /rung == 0/);
    assert.equal(await user.find("no such thing"), "No match");
});

test("missing source is mentioned only beside the lines that lack it", async () => {
    const user = await openFile("demo.html", "view=source&fn=draw_line");
    assert.doesNotMatch(await user.text("body"), /could not be read/);
    const library = await openFile("demo.html", "view=source&fn=_dtoa_r");
    assert.match(await library.text(".source"), /could not be read/);
});

test("a small window keeps a usable chart and the reason for a late frame, and a phone scrolls", async () => {
    for (const [width, height] of [
        [360, 640],
        [740, 360],
        [1280, 400],
        [640, 800],
    ]) {
        const user = await openFile("real.html", "frame=17", { viewport: { width, height } });
        assert.ok((await user.page.locator(".boxes").boundingBox()).height >= 180, `${width}`);
        if (width === 360) await user.page.locator(".culprit").first().scrollIntoViewIfNeeded();
        assert.ok(await user.inSight(".culprit"), `${width}`);
    }
});

test("what lies outside a range is shaded, background and all, and the ruler keeps its marks", async () => {
    const user = await open("rtos", "range=100_900&panel=off");
    assert.deepEqual(await user.colourAt(0.5, 20), [255, 255, 255]);
    assert.ok((await user.colourAt(0.05, 20))[0] < 230);
    assert.ok((await user.labelTexts()).includes("400"));
    assert.ok((await user.colourAt(0.55, -1))[0] > 180);
});

test("help lists only what the page has", async () => {
    const user = await open("before");
    await user.press("?");
    assert.match(await user.text("dialog"), /1 to 5/);
    assert.doesNotMatch(await user.text("dialog"), /next frame|late frame|idle/i);
});
