// The panel beside a comparison's views: the selected function, and those that changed.
import { indices } from "./arrays.js";
import { foldedList, functionName, rankedRow } from "./cells.js";
import { plainWords } from "./comparison_page.js";
import { figureTable, link, make, section } from "./dom.js";
import { baseName } from "./format.js";
import { functionHeading, neighbourRow, OPEN_HOTTEST } from "./panel.js";
import { neighbours } from "./scope.js";

/** @typedef {import("./comparison_page.js").ComparisonPage} ChangePage */

/**
 * @param {ChangePage} page
 * @param {number} fn
 */
function changeDetails(page, fn) {
    const { functions } = page.data;
    const { moved, movedWith, label, why } = functions;
    const remarks = [
        baseName(page.path(fn)),
        !functions.baseName[fn] && "added",
        !functions.newName[fn] && "removed",
    ];
    const other = movedWith[fn];
    const way = moved[fn] > 0 ? "here, most from" : "away, most to";
    const trade = other >= 0 && [
        `${page.basis.count(Math.abs(moved[fn]))} only moved ${way} `,
        link(label[other], () => page.select(other)),
    ];
    return make("section.change", [
        functionHeading(page, fn, remarks.filter(Boolean).join(" · ")),
        figureTable([
            page.changeRow("Self", functions.baseSelf[fn], functions.self[fn]),
            page.changeRow("Total", functions.baseTotal[fn], functions.total[fn]),
            page.changeRow("Calls", functions.baseCalls[fn], functions.calls[fn]),
        ]),
        why[fn] && make("p.why", [make("span.quiet", "Why: "), ...page.words(why[fn])]),
        trade && make("p.why", trade),
    ]);
}

/**
 * Each with the net change that ran through those calls, and how often they were made.
 * @param {ChangePage} page
 * @param {number} fn
 * @param {"callers" | "callees"} side
 */
function changedNeighbours(page, fn, side) {
    const { tree } = page;
    const { nodes } = page.data;
    const byKey = (/** @type {Numbers} */ total, /** @type {Numbers | null} */ calls) =>
        new Map(
            neighbours(tree, { total, calls }, fn, side).map((one) => [tree.key(one.node), one]),
        );
    const before = byKey(nodes.baseTotal, nodes.baseCalls);
    const after = byKey(nodes.total, nodes.calls);
    const net = byKey(nodes.netTotal, null);
    const all = [...new Map([...before, ...after])]
        .map(([key, { node }]) => ({ key, node, change: net.get(key)?.total ?? 0 }))
        .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
    const rows = foldedList(all, ({ key, node, change }) => {
        const times = page.beforeAndAfter(before.get(key)?.calls ?? 0, after.get(key)?.calls ?? 0);
        const figures = [page.changeText(change), `${times}×`];
        return neighbourRow(page, node, figures, Math.abs(change / all[0].change));
    });
    const title = side === "callers" ? "Callers" : "Callees";
    return rows.length > 0 && section(title, rows, "net change, calls");
}

/**
 * @param {ChangePage} page
 * @param {number} fn
 */
function changedInlines(page, fn) {
    const { inlines } = page.data;
    const { name, depth, total, baseTotal } = inlines;
    const size = (/** @type {number} */ row) => Math.abs(total[row] - baseTotal[row]);
    const changed = indices(
        name.length,
        (row) => inlines.fn[row] === fn && depth[row] && size(row),
    );
    const greatest = changed.reduce((most, row) => Math.max(most, size(row)), 0);
    const rows = foldedList(changed, (row) => {
        const text = make("span.name", name[row], { title: name[row] });
        text.style.paddingLeft = `${12 * (depth[row] - 1)}px`;
        const figure = page.beforeAndAfter(baseTotal[row], total[row]);
        return rankedRow(text, [figure], size(row) / greatest, null);
    });
    return rows.length > 0 && section("Inlined code that changed", rows, "with idle");
}

/** @param {ChangePage} page */
function rankingSection(page) {
    const { found, ranked } = page;
    const { blame, why } = page.data.functions;
    const greatest = ranked.reduce((most, fn) => Math.max(most, Math.abs(blame[fn])), 0);
    const row = (/** @type {number} */ fn) => {
        const figure = blame[fn] ? page.changeText(blame[fn]) : make("span.quiet", "no net change");
        const fraction = Math.abs(blame[fn]) / greatest;
        const line = rankedRow(functionName(page, fn), [figure], fraction, () => page.select(fn));
        return Object.assign(line, { title: plainWords(why[fn]) });
    };
    const rows = foldedList(ranked, row, OPEN_HOTTEST);
    const none = make("p.quiet", found ? "None that was found changed." : "No function changed.");
    return section(
        "Their part in the change",
        rows.length > 0 ? rows : none,
        found ? "those found" : "",
    );
}

/** @param {ChangePage} page */
export function comparisonPanel(page) {
    const { selected: fn } = page;
    if (fn < 0) return [rankingSection(page)];
    return [
        changeDetails(page, fn),
        changedNeighbours(page, fn, "callers"),
        changedNeighbours(page, fn, "callees"),
        changedInlines(page, fn),
        rankingSection(page),
    ];
}
