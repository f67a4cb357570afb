// The table of functions. A search narrows it to what was found.
import { indices } from "./arrays.js";
import { countColumn, functionName, shareColumn } from "./cells.js";
import { make } from "./dom.js";
import { amount, baseName, counted, mean, sampling } from "./format.js";
import { Table } from "./table.js";

/**
 * @typedef {object} FunctionListing
 * @property {Column[]} columns Those between the name and the file.
 * @property {string} order
 * @property {(fn: number) => unknown} ran
 * @property {string} remark
 */

/**
 * @param {import("./page.js").Page} page
 * @param {() => FunctionListing} listingNow
 * @returns {View}
 */
export function functionsView(page, listingNow) {
    const { label } = page.data.functions;
    const table = new Table(page, "sort", (fn) => page.select(fn));
    const caption = make("p.caption");
    /** @type {Column} */
    const name = {
        title: "Function",
        isText: true,
        value: (fn) => label[fn].toLowerCase(),
        cell: (fn) => functionName(page, fn),
    };
    /** @type {Column} */
    const file = {
        title: "File",
        isText: true,
        width: 130,
        value: (fn) => baseName(page.path(fn)),
        cell: (fn) => make("span.quiet", baseName(page.path(fn)), { title: page.path(fn) }),
    };
    return {
        key: "functions",
        title: "Functions",
        element: make("div.sheet", [table.element, caption]),
        update() {
            const { columns, order, ran, remark } = listingNow();
            const { found } = page;
            const rows = indices(label.length, (fn) => ran(fn) && (!found || found[fn]));
            table.show([name, ...columns, file], rows, order, page.selected);
            caption.textContent = `${counted(rows.length, "function")}. ${remark}`;
        },
        matches: () => ({
            count: table.rows.length,
            noun: "function",
            show: (index) => page.select(table.rows[index]),
        }),
        press: (event) => table.press(event),
    };
}

/**
 * Only calls that were seen from end to end have a cost.
 * @param {ProfileData["functions"]} functions
 * @returns {Column[]}
 */
function costColumns({ costCalls, costSum, most }) {
    const perCall = {
        title: "Per call",
        hint: "The mean cost of a call, with its callees and without preemption",
        width: 92,
        value: (/** @type {number} */ fn) => (costCalls[fn] ? costSum[fn] / costCalls[fn] : -1),
        cell: (/** @type {number} */ fn) => mean(costSum[fn], costCalls[fn]),
    };
    const worst = countColumn(
        "Worst call",
        (fn) => (costCalls[fn] ? most[fn] : -1),
        "The dearest call",
    );
    return costCalls.some(Boolean) ? [perCall, worst] : [];
}

/**
 * @param {import("./profile_page.js").ProfilePage} page
 * @returns {FunctionListing}
 */
export function profileListing(page) {
    const { scope, data } = page;
    const { self, total, calls } = scope.functions;
    const remarks = [
        `Shares are of ${amount(scope.sum, data.unit)}${page.hidesIdle ? ", idle left out" : ""}.`,
        sampling(scope.resolution, data.unit),
    ];
    return {
        columns: [
            shareColumn("Self", (fn) => self[fn], scope.sum, "In the function itself"),
            shareColumn("Total", (fn) => total[fn], scope.sum, "With everything that it calls"),
            ...(calls ? [countColumn("Calls", (fn) => calls[fn], "How often it was entered")] : []),
            ...(scope.whole ? costColumns(data.functions) : []),
        ],
        order: "-Self",
        ran: (fn) => total[fn] || calls?.[fn],
        remark: remarks.join(" "),
    };
}
