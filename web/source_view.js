// The selected function's tree of inlined code, and its lines, with their text if it was embedded.
import { heaviestFirst } from "./arrays.js";
import { functionName, rankedRow } from "./cells.js";
import { fill, make, meter, section } from "./dom.js";
import { amount, grouped, percent } from "./format.js";
import { inlinesOf, linesOf } from "./lines.js";

const CONTEXT_LINES = 3;

/** @typedef {import("./profile_page.js").ProfilePage} SourcePage */
/** @typedef {import("./lines.js").Line} SourceLine */

/**
 * @param {SourcePage} page
 * @param {number} fn
 * @param {SourceLine} line
 */
export function showLine(page, fn, { file, line }) {
    page.set({ view: "source", fn: page.data.functions.name[fn], line: [file, line] });
}

/**
 * @param {SourcePage} page
 * @param {number} fn
 * @param {SourceLine[]} lines
 */
function inlineTree(page, fn, lines) {
    const { inlines, inlinedNames, functions } = page.data;
    const rows = inlinesOf(page.data, fn).map((row) => {
        const [depth, total] = [inlines.depth[row], inlines.total[row]];
        const text = inlinedNames[inlines.inlined[row]] ?? functions.label[fn];
        const name = make("span.name", text, { title: text });
        name.style.paddingLeft = `${16 * depth}px`;
        const hottest = lines.find((line) => line.inlined === inlines.inlined[row]);
        const figures = [
            grouped(inlines.self[row]),
            grouped(total),
            percent(total, functions.self[fn]),
        ];
        const choose = hottest ? () => showLine(page, fn, hottest) : null;
        return rankedRow(name, figures, total / functions.self[fn], choose);
    });
    const titles = rankedRow(make("span.name"), ["own", "with inlined", "share"], 0, null);
    titles.classList.add("quiet");
    return rows.length > 1 && section("Inlined code", make("div.inlines", [titles, ...rows]));
}

/**
 * The numbers of the lines to show: those that ran, and where there is text, some around them.
 * @param {SourceLine[]} lines
 * @param {number} lineCount
 */
function linesToShow(lines, lineCount) {
    const numbers = new Set(lines.map(({ line }) => line));
    for (const { line } of lines) {
        const last = Math.min(line + CONTEXT_LINES, lineCount);
        for (let near = Math.max(line - CONTEXT_LINES, 1); near <= last; near++) numbers.add(near);
    }
    return [...numbers].sort((a, b) => a - b);
}

/**
 * @param {SourcePage} page
 * @param {number} fn
 * @param {SourceLine[]} lines All of one file.
 */
function fileListing(page, fn, lines) {
    const { files, functions, inlinedNames } = page.data;
    const { file } = lines[0];
    const text = page.cached(`text.${file}`, [], () => files.text[file]?.split(/\r?\n/));
    const byNumber = new Map(lines.map((line) => [line.line, line]));
    const whole = functions.self[fn];
    const rows = linesToShow(lines, text?.length ?? 0).map((number, i, numbers) => {
        const { self = 0, total = 0, inlined = -1 } = byNumber.get(number) ?? {};
        const row = make(total ? "tr" : "tr.unrun", [
            make(
                "td",
                self > 0 &&
                    meter(
                        [`${grouped(self)} `, make("span.share", percent(self, whole))],
                        self / whole,
                    ),
            ),
            make("td.quiet", total > self && grouped(total)),
            make("td.quiet", String(number)),
            text
                ? make("td.code", text[number - 1])
                : make("td.text", inlinedNames[inlined] ?? functions.label[fn]),
        ]);
        row.dataset.line = `${file}_${number}`;
        row.classList.toggle("after-gap", Boolean(text) && number > numbers[i - 1] + 1);
        return row;
    });
    const titles = ["own", "with inlined", "line"].map((title) => make("th", title));
    const head = make("tr", [...titles, make("th.text", text ? "" : "of")]);
    return make("section", [
        make("h3.path", files.path[file]),
        make("table.listing", [head, ...rows]),
    ]);
}

/**
 * @param {SourcePage} page
 * @param {number} fn
 */
function sourceOf(page, fn) {
    const { functions, files, unit } = page.data;
    const lines = linesOf(page.data, fn);
    const lineless = lines.reduce((rest, line) => rest - line.self, functions.self[fn]);
    const remarks = [
        `${amount(functions.self[fn], unit)} of its own, over the whole run and all its callers.`,
        lineless > 0 && `No line is known for ${grouped(lineless)} of them.`,
        lines.length > 0 &&
            files.text.every((text) => text === null) &&
            "This page holds no source text. To add it, write the page with --source.",
    ];
    const isHome = (/** @type {SourceLine[]} */ group) =>
        Number(group.some((line) => line.inlined < 0));
    const groups = [...Map.groupBy(lines, (line) => line.file).values()];
    return [
        make("h2", functionName(page, fn)),
        ...remarks.map((remark) => remark && make("p.quiet", remark)),
        inlineTree(page, fn, lines),
        ...groups
            .sort((a, b) => isHome(b) - isHome(a))
            .map((group) => fileListing(page, fn, group)),
    ];
}

/**
 * @param {SourcePage} page
 * @returns {View}
 */
export function sourceView(page) {
    const element = make("div.source", [], { tabIndex: 0 });
    return {
        key: "source",
        title: "Source",
        element,
        update() {
            const fn =
                page.selected >= 0
                    ? page.selected
                    : (heaviestFirst(page.scope.functions.self)[0] ?? 0);
            page.cached("source", [fn, page.palette], () => {
                fill(element, sourceOf(page, fn));
                element.scrollTop = 0;
            });
            const wanted = page.numbers("line").join("_");
            page.cached("sourceLine", [fn, page.palette, wanted], () => {
                element.querySelector(".selected")?.classList.remove("selected");
                const row = element.querySelector(`[data-line="${wanted}"]`);
                row?.classList.add("selected");
                row?.scrollIntoView({ block: "center" });
            });
        },
    };
}
