// The state of the page that compares two runs, and how it writes a change.
import { Basis } from "./basis.js";
import { link, make } from "./dom.js";
import { Page } from "./page.js";

/** src/document/marks.h puts these round each name. */
const NAME_OPEN = "\u0001";
const NAME_CLOSE = "\u0002";

/**
 * Turns sums over several frames into figures for one.
 * @param {ComparisonData} data
 */
function divideByFrames({ nodes, functions, inlines, per }) {
    for (const table of per > 1 ? [nodes, functions, inlines] : []) {
        for (const column of Object.values(table)) {
            if (column instanceof Float64Array) column.forEach((sum, i) => (column[i] = sum / per));
        }
    }
}

/** @param {string} name */
export function asName(name) {
    return NAME_OPEN + name + NAME_CLOSE;
}

/** @param {string | null} words */
export function plainWords(words) {
    return (words ?? "").replaceAll(NAME_OPEN, "").replaceAll(NAME_CLOSE, "");
}

/** @extends {Page<ComparisonData>} */
export class ComparisonPage extends Page {
    #byLabel = new Map(this.data.functions.label.map((label, fn) => [label, fn]));
    #basis = new Basis(this.data.unit, {
        of: this.data.scope,
        idle: "out",
        estimated: this.data.estimated,
    });

    /** @param {ComparisonData} data */
    constructor(data) {
        divideByFrames(data);
        super(data);
    }

    /** @override */
    get basis() {
        return this.#basis;
    }

    /** The functions that changed and that any search finds, the most to blame first. */
    get ranked() {
        const { found } = this;
        return [...this.data.ranked.fn].filter((fn) => !found || found[fn]);
    }

    /** @param {number} change */
    changeText(change) {
        const kind = change > 0 ? "span.bad" : change < 0 ? "span.less" : "span.quiet";
        return make(kind, this.basis.change(change));
    }

    /**
     * "1,200 → 1,300", or one figure if they are equal.
     * @param {number} before
     * @param {number} after
     */
    beforeAndAfter(before, after) {
        const [first, second] = [before, after].map((figure) => this.basis.count(figure));
        return before === after ? first : `${first} → ${second}`;
    }

    /**
     * @param {string} name
     * @param {number} before
     * @param {number} after
     */
    changeRow(name, before, after) {
        return [name, this.beforeAndAfter(before, after), this.basis.change(after - before)];
    }

    /**
     * Words of the diff's account, in which each function's name selects that function.
     * @param {string} text
     */
    words(text) {
        const linked = (/** @type {string} */ name) => {
            const fn = this.#byLabel.get(name);
            return fn === undefined ? name : link(name, () => this.select(fn), name);
        };
        return text.split(NAME_OPEN).flatMap((piece, i) => {
            if (i === 0) return [piece];
            const [name, after = ""] = piece.split(NAME_CLOSE);
            // A chain is one name: "[boot] main › draw".
            const steps = this.#byLabel.has(name) ? [name] : name.split(/( › |(?<=\]) )/);
            return [...steps.map(linked), after];
        });
    }
}
