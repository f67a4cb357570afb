// Puts together the page that compares two runs.
import { heaviestFirst } from "./arrays.js";
import { TopDownTree } from "./branches.js";
import { countColumn, rankedRow } from "./cells.js";
import { Chart } from "./chart.js";
import { figureTable, link, make, section } from "./dom.js";
import { FlameScene } from "./flame.js";
import { baseName, grouped, percentChange, signed } from "./format.js";
import { functionsView } from "./functions_view.js";
import { Page } from "./page.js";
import { blend } from "./palette.js";
import { functionHeading } from "./panel.js";
import { messageView, Shell } from "./shell.js";

const MOST_RANKED = 40;
const VERDICTS = { pass: "Passes", fail: "Regression", cannot: "Cannot be compared" };

/** @typedef {Page<ComparisonData>} ComparisonPage */

/** @param {number} change */
function changeText(change) {
    return make(change > 0 ? "span.bad" : change < 0 ? "span.less" : "span.quiet", signed(change));
}

/**
 * @param {string} name
 * @param {number} before
 * @param {number} after
 */
function changeRow(name, before, after) {
    return [name, `${grouped(before)} → ${grouped(after)}`, signed(after - before)];
}

/**
 * Any change shows, however small, and a doubling or a removal has the full colour.
 * @param {number} before
 * @param {number} after
 * @param {import("./palette.js").Palette} palette
 */
function changeColour(before, after, { packed }) {
    if (before === after) return packed.quiet;
    const strength = 0.25 + 0.75 * Math.sqrt(Math.min(Math.abs(after - before) / before, 1));
    return blend(packed.quiet, after > before ? packed.grown : packed.shrunk, strength);
}

/**
 * @param {ComparisonPage} page
 * @param {string} key
 * @param {string} title
 * @param {(before: number, after: number) => number} width Of a node's own part.
 * @param {string} caption
 */
function changeChart(page, key, title, width, caption) {
    const { tree, data } = page;
    const { self, baseSelf, total, baseTotal, calls, baseCalls } = data.nodes;
    const status = (/** @type {number} */ node) =>
        total[node] === 0
            ? "removed"
            : baseTotal[node] === 0
              ? "new"
              : signed(total[node] - baseTotal[node]);
    /** @type {import("./flame.js").FlameStyle} */
    const style = {
        caption: `${caption} Red grew, blue shrank and grey is the same. Idle is left out.`,
        remark: ({ node }) => (total[node] === baseTotal[node] ? "" : `(${status(node)})`),
        colour: ({ node }, palette) => changeColour(baseTotal[node], total[node], palette),
        figures: ({ node }) => [
            [
                ...changeRow("Total", baseTotal[node], total[node]),
                percentChange(baseTotal[node], total[node]),
            ],
            ...(tree.fn[node] < 0
                ? []
                : [
                      changeRow("Self", baseSelf[node], self[node]),
                      changeRow("Calls", baseCalls[node], calls[node]),
                  ]),
        ],
    };
    const branches = () =>
        new TopDownTree(tree, tree.weigh(self.map((after, node) => width(baseSelf[node], after))));
    return new Chart(page, key, title, () =>
        page.cached(key, [], () => new FlameScene(page, branches(), style)),
    );
}

/**
 * @param {ComparisonData["functions"]} functions
 * @returns {import("./functions_view.js").FunctionListing}
 */
function changeListing({ self, baseSelf, total, baseTotal, calls, baseCalls, blame }) {
    /** @type {(title: string, change: (fn: number) => number, hint: string) => Column} */
    const column = (title, change, hint) => ({
        title,
        hint,
        width: 108,
        value: (fn) => Math.abs(change(fn)),
        cell: (fn) => changeText(change(fn)),
    });
    return {
        columns: [
            column("Its part", (fn) => blame[fn], "The change in self, less cost that only moved"),
            countColumn("Self before", (fn) => baseSelf[fn], "In the base run", 104),
            countColumn("Self after", (fn) => self[fn], "In the new run", 104),
            column(
                "Total change",
                (fn) => total[fn] - baseTotal[fn],
                "With everything that it calls",
            ),
            column(
                "Calls change",
                (fn) => calls[fn] - baseCalls[fn],
                "In how often it was entered",
            ),
        ],
        order: "-Its part",
        ran: (fn) => total[fn] || baseTotal[fn],
        remark: "Idle is left out. Changes sort by size, whichever their sign.",
    };
}

/**
 * @param {ComparisonPage} page
 * @param {number} fn
 */
function changeDetails(page, fn) {
    const { functions } = page.data;
    const { moved, movedWith, label } = functions;
    const remarks = [
        baseName(page.path(fn)),
        !functions.baseName[fn] && "added",
        !functions.newName[fn] && "removed",
    ];
    const other = movedWith[fn];
    const trade = other >= 0 && [
        `${grouped(Math.abs(moved[fn]))} only moved ${moved[fn] > 0 ? "here, most from" : "away, most to"} `,
        link(label[other], () => page.select(other)),
    ];
    return make("section", [
        functionHeading(page, fn, remarks.filter(Boolean).join(" · ")),
        figureTable([
            changeRow("Self", functions.baseSelf[fn], functions.self[fn]),
            changeRow("Total", functions.baseTotal[fn], functions.total[fn]),
            changeRow("Calls", functions.baseCalls[fn], functions.calls[fn]),
        ]),
        trade && make("p", trade),
    ]);
}

/** @param {ComparisonPage} page */
function comparisonPanel(page) {
    const { blame, label } = page.data.functions;
    const order = heaviestFirst(blame.map(Math.abs)).slice(0, MOST_RANKED);
    const rows = order.map((fn) => {
        const fraction = Math.abs(blame[fn] / blame[order[0]]);
        const name = make("span.name", label[fn], { title: label[fn] });
        return rankedRow(name, [changeText(blame[fn])], fraction, () => page.select(fn));
    });
    return [
        page.selected >= 0 && changeDetails(page, page.selected),
        section(
            "Their part in the change",
            rows.length > 0 ? rows : make("p.quiet", "No function changed."),
        ),
    ];
}

/** @param {ComparisonPage} page */
function comparisonViews(page) {
    if (page.tree.count === 0) return [messageView("There is nothing to compare.")];
    return [
        changeChart(
            page,
            "both",
            "Both runs",
            Math.max,
            "Each path is as wide as in the run where it cost more, so removed code shows.",
        ),
        changeChart(
            page,
            "changes",
            "Changes only",
            (a, b) => Math.abs(b - a),
            "Each path is as wide as the changes in and below it.",
        ),
        changeChart(page, "before", "Before", (a) => a, "Each path is as wide as in the base run."),
        changeChart(page, "after", "After", (_, b) => b, "Each path is as wide as in the new run."),
        functionsView(page, () => changeListing(page.data.functions)),
    ];
}

/** @param {ComparisonData} data */
export function showComparison(data) {
    const page = new Page(data);
    document.body.className = "comparison";
    const { total, baseTotal } = data.nodes;
    const [headline, ...sentences] = data.summary;
    new Shell(page, {
        title: data.runs.map((run) => run.replace(/\.emuprof\.json$/, "")).join(" → "),
        facts: [
            make(data.verdict === "pass" ? "strong.good" : "strong.bad", VERDICTS[data.verdict]),
            make("span", headline),
        ],
        notices: sentences.map((sentence) =>
            make(data.verdict === "cannot" ? "p.warning" : "p.note", sentence),
        ),
        views: comparisonViews(page),
        panel: () => comparisonPanel(page),
        shareOf: (found) =>
            signed(
                page.tree
                    .outermost(found)
                    .reduce((sum, node) => sum + total[node] - baseTotal[node], 0),
            ),
        keys: {},
    });
}
