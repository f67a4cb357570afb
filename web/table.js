// A sortable table. It builds only the rows in sight, so 20,000 cost no more than 40.
import { clamp } from "./arrays.js";
import { fill, make } from "./dom.js";

const TABLE_ROW_HEIGHT = 26;
const SPARE_ROWS = 8;
const LEAST_NAME_WIDTH = 170;

/**
 * How far a key moves down a list, or 0.
 * @param {string} key
 * @param {number} page The rows in sight.
 * @param {number} all
 */
export function rowsMoved(key, page, all) {
    const moves = {
        ArrowUp: -1,
        ArrowDown: 1,
        PageUp: -page,
        PageDown: page,
        Home: -all,
        End: all,
    };
    return moves[/** @type {keyof typeof moves} */ (key)] ?? 0;
}

export class Table {
    /** @type {Column[]} */
    #columns = [];
    /** @type {number[]} In the order shown. */
    rows = [];
    #selected = -1;
    #head = make("thead");
    #body = make("tbody");
    #table = make("table", [this.#head, this.#body]);
    element = make("div.table", this.#table, { tabIndex: 0 });

    /**
     * @param {import("./page.js").Page} page
     * @param {string} key Keeps the order in the state: a column's title, after "-" to descend.
     * @param {(row: number) => void} choose
     */
    constructor(page, key, choose) {
        this.page = page;
        this.key = key;
        this.choose = choose;
        this.element.onscroll = () => this.#fillBody();
        // This is also how it learns that it is back in the document, scrolled to its top.
        new ResizeObserver(() => {
            this.#scrollToSelected();
            this.#fillBody();
        }).observe(this.element);
    }

    /**
     * @param {Column[]} columns
     * @param {number[]} rows
     * @param {string} usualOrder Empty for the order of `rows`.
     * @param {number} selected
     */
    show(columns, rows, usualOrder, selected) {
        const find = (/** @type {string} */ order) =>
            columns.find((column) => column.title === order.replace(/^-/, ""));
        const order = find(this.page.get(this.key)) ? this.page.get(this.key) : usualOrder;
        const sorted = find(order);
        const sign = order.startsWith("-") ? -1 : 1;
        this.rows = rows
            .map((row) => ({ row, value: sorted?.value(row) ?? 0 }))
            .sort((a, b) => sign * (Number(a.value > b.value) - Number(a.value < b.value)))
            .map(({ row }) => row);
        this.#columns = columns;
        const headings = columns.map((column) =>
            this.#heading(column, column === sorted ? sign : 0),
        );
        const focused = this.#head.contains(document.activeElement);
        fill(this.#head, [make("tr", headings)]);
        if (focused && sorted) headings[columns.indexOf(sorted)].querySelector("button")?.focus();
        const least = columns.reduce((sum, column) => sum + (column.width ?? LEAST_NAME_WIDTH), 0);
        this.#table.style.minWidth = `${least}px`;
        this.#table.ariaRowCount = String(rows.length + 1);
        const moved = selected !== this.#selected;
        this.#selected = selected;
        // Rows in another order, or other rows, are read from the top.
        const toTop = () => (this.element.scrollTop = 0);
        this.page.cached(`${this.key}.rows`, [order, this.page.found], toTop);
        this.#fillBody();
        if (moved) this.#scrollToSelected();
    }

    /**
     * @param {Column} column
     * @param {number} sign Of the order, or 0 if the table is not sorted by this column.
     */
    #heading(column, sign) {
        const descends = sign ? sign > 0 : !column.isText;
        const onclick = () => this.page.set({ [this.key]: (descends ? "-" : "") + column.title });
        const button = make("button", column.title, { onclick, title: column.hint ?? "" });
        const aside = column.basis?.beside(this.page.basis);
        const content = [button, aside && make("div.aside", aside)];
        const heading = make(column.isText ? "th.text" : "th", content, { scope: "col" });
        if (sign) heading.ariaSort = sign > 0 ? "ascending" : "descending";
        if (column.width) heading.style.width = `${column.width}px`;
        return heading;
    }

    #fillBody() {
        const { scrollTop, clientHeight } = this.element;
        const count = Math.ceil(clientHeight / TABLE_ROW_HEIGHT) + 2 * SPARE_ROWS;
        const top = Math.floor(scrollTop / TABLE_ROW_HEIGHT) - SPARE_ROWS;
        const first = clamp(top, 0, this.rows.length - count);
        const lines = this.rows.slice(first, first + count).map((row) => {
            const cells = this.#columns.map((column) =>
                make(column.isText ? "td.text" : "td", column.cell(row)),
            );
            return make(row === this.#selected ? "tr.selected" : "tr", cells, {
                onclick: (/** @type {MouseEvent} */ event) =>
                    /** @type {Element} */ (event.target).closest("button") ?? this.choose(row),
            });
        });
        const after = this.rows.length - first - lines.length;
        this.#body.style.setProperty("--before", `${first * TABLE_ROW_HEIGHT}px`);
        this.#body.style.setProperty("--after", `${after * TABLE_ROW_HEIGHT}px`);
        fill(this.#body, lines);
    }

    #scrollToSelected() {
        const { element } = this;
        const top = this.rows.indexOf(this.#selected) * TABLE_ROW_HEIGHT;
        const room = element.clientHeight - this.#head.offsetHeight - TABLE_ROW_HEIGHT;
        if (top >= 0) element.scrollTop = clamp(element.scrollTop, top - room, top);
    }

    /** @param {KeyboardEvent} event */
    press({ key }) {
        const page = Math.floor(this.element.clientHeight / TABLE_ROW_HEIGHT) - 2;
        const all = this.rows.length;
        const step = rowsMoved(key, page, all);
        if (!step || all === 0) return false;
        this.choose(this.rows[clamp(this.rows.indexOf(this.#selected) + step, 0, all - 1)]);
        return true;
    }
}
