// Threads and handlers: their shares, runs and stacks, and the stretches with interrupts masked.
import { indices } from "./arrays.js";
import { chainLinks, countColumn, shareColumn } from "./cells.js";
import { link, make } from "./dom.js";
import { grouped, mean } from "./format.js";
import { Table } from "./table.js";

/**
 * @param {import("./profile_page.js").ProfilePage} page
 * @returns {Column[]}
 */
function contextColumns(page) {
    const { data, scope, tree } = page;
    const { name, kind, root, entries, longest, stackBytes, stackNode } = data.contexts;
    const total = (/** @type {number} */ i) => scope.total[root[i]];
    const runs = (/** @type {number} */ i) => (kind[i] === "exception" ? entries[i] : 0);
    const whole = page.cached("wholeWeights", [], () =>
        tree.weigh(data.nodes.self, data.nodes.idle),
    );
    const busy = (/** @type {number} */ i) => whole.total[root[i]] - whole.idle[root[i]];
    /** @type {Column[]} */
    const columns = [
        {
            title: "Context",
            isText: true,
            value: (i) => name[i].toLowerCase(),
            cell: (i) =>
                make("span", [name[i], " ", make("span.quiet", kind[i] !== name[i] && kind[i])], {
                    title: name[i],
                }),
        },
        shareColumn("Total", total, scope.sum, "Everything that ran in it"),
    ];
    if (!scope.whole) return columns;
    columns.push(
        countColumn("Entries", (i) => entries[i], "A handler's runs, or a thread's turns"),
    );
    if (data.unit !== "instructions") return columns;
    return [
        ...columns,
        {
            title: "Mean run",
            hint: "Without preemption or idle",
            width: 92,
            value: (i) => (runs(i) ? busy(i) / runs(i) : -1),
            cell: (i) => mean(busy(i), runs(i)),
        },
        countColumn(
            "Longest run",
            (i) => (runs(i) ? longest[i] : -1),
            "Without preemption or idle",
            110,
        ),
        countColumn(
            "Stack bytes",
            (i) => (stackNode[i] < 0 ? -1 : stackBytes[i]),
            "At the deepest",
            110,
        ),
    ];
}

/**
 * @param {import("./profile_page.js").ProfilePage} page
 * @returns {Column[]}
 */
function maskedColumns(page) {
    const { data, tree } = page;
    const { node, start, instructions, times } = data.masked;
    const show = (/** @type {number} */ i) =>
        page.showMoment(
            data.contexts.core[tree.context[node[i]]],
            start[i],
            start[i] + instructions[i],
        );
    const moment = (/** @type {number} */ i) =>
        page.canPlace ? link(grouped(start[i]), () => show(i), "Show it in the timeline") : "";
    return [
        {
            title: "Interrupts masked from",
            isText: true,
            value: (i) => tree.label(node[i]),
            cell: (i) => make("div.tail", chainLinks(page, node[i])),
        },
        countColumn("Longest", (i) => instructions[i], "The longest stretch that this chain began"),
        countColumn("Times", (i) => times[i], "How often this chain masked them"),
        { title: "Starts at", width: 120, value: (i) => start[i], cell: moment },
    ];
}

/**
 * @param {import("./profile_page.js").ProfilePage} page
 * @returns {View}
 */
export function contextsView(page) {
    const { contexts, masked } = page.data;
    const choose = (/** @type {number} */ i) => page.set({ context: contexts.name[i], fn: "" });
    const table = new Table(page, "contexts", choose);
    const stretches = new Table(page, "masked", (i) => page.select(page.tree.fn[masked.node[i]]));
    const caption = make("p.caption", "Select a context to see the chain with its deepest stack.");
    return {
        key: "contexts",
        title: "Contexts",
        element: make("div.sheet", [
            table.element,
            masked.node.length > 0 && stretches.element,
            caption,
        ]),
        update() {
            const selected = contexts.name.indexOf(page.get("context"));
            table.show(contextColumns(page), indices(contexts.name.length), "-Total", selected);
            stretches.show(maskedColumns(page), indices(masked.node.length), "-Longest", -1);
        },
        press: (event) => table.press(event),
    };
}
