// How tables and the panel show a function, a call chain and a figure.
import { link, make, meter } from "./dom.js";
import { grouped, percent } from "./format.js";

/** A longer chain is shown by its ends. */
const LONGEST_CHAIN = 9;

/**
 * @param {import("./page.js").Page} page
 * @param {number} fn
 */
export function functionName(page, fn) {
    const { label, name } = page.data.functions;
    return make("span.name", [page.palette.swatch(fn), label[fn]], { title: name[fn] });
}

/**
 * @param {import("./page.js").Page} page
 * @param {number} node
 */
export function nodeLink(page, node) {
    const [fn, label] = [page.tree.fn[node], page.tree.label(node)];
    return fn < 0 ? make("span", label) : link(label, () => page.select(fn), label);
}

/**
 * @param {import("./page.js").Page} page
 * @param {number} node
 */
export function chainLinks(page, node, longest = LONGEST_CHAIN) {
    const chain = page.tree.chain(node);
    const links = (/** @type {number[]} */ nodes) => nodes.map((step) => nodeLink(page, step));
    const skipped = chain.length - longest;
    const steps =
        skipped > 1
            ? [
                  ...links(chain.slice(0, 3)),
                  `${grouped(skipped)} more`,
                  ...links(chain.slice(3 + skipped)),
              ]
            : links(chain);
    return make("span.chain", steps.flatMap((step) => [" › ", step]).slice(1));
}

/**
 * A line of the panel's lists: a name and two figures, on a bar.
 * @param {Node | string} name
 * @param {(Node | string)[]} figures
 * @param {number} fraction
 * @param {(() => void) | null} choose
 */
export function rankedRow(name, figures, fraction, choose) {
    const content = meter(
        [name, ...figures.map((figure) => make("span.figure", figure))],
        fraction,
    );
    return choose
        ? make("button.ranked", content, { onclick: choose })
        : make("div.ranked", content);
}

/**
 * @param {string} title
 * @param {(row: number) => number} value Negative for none.
 * @param {string} hint
 * @returns {Column}
 */
export function countColumn(title, value, hint, width = 92) {
    return {
        title,
        hint,
        width,
        value,
        cell: (row) => (value(row) < 0 ? "" : grouped(value(row))),
    };
}

/**
 * @param {string} title
 * @param {(row: number) => number} value
 * @param {number} whole
 * @param {string} hint
 * @returns {Column}
 */
export function shareColumn(title, value, whole, hint) {
    const cell = (/** @type {number} */ row) =>
        meter(
            [
                make("span.count", grouped(value(row))),
                make("span.share", percent(value(row), whole)),
            ],
            value(row) / whole,
        );
    return { title, hint, width: 86 + 8 * grouped(whole).length, value, cell };
}
