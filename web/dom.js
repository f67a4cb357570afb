// Building elements. Strings only ever become text nodes, so no name can turn into markup.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {Child[]} children */
function present(children) {
    return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * @param {string} kind A tag and its classes: "td.number.quiet".
 * @param {Child | Child[]} [children]
 * @param {object} [properties]
 */
export function make(kind, children = [], properties = {}) {
    const [tag, ...classes] = kind.split(".");
    const element = Object.assign(document.createElement(tag), properties);
    element.classList.add(...classes);
    for (const child of present([children].flat())) element.append(child);
    return element;
}

/**
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
    parent.replaceChildren(...present(children));
}

/** @param {string} id */
export function part(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A button that looks like a link.
 * @param {Child | Child[]} content
 * @param {() => void} onclick
 * @param {string} [title]
 */
export function link(content, onclick, title = "") {
    return make("button.link", content, { onclick, title });
}

/**
 * Text on a bar that fills this fraction of its width.
 * @param {Child | Child[]} content
 * @param {number} fraction
 */
export function meter(content, fraction) {
    const element = make("div.meter", content);
    element.style.setProperty("--fill", `${100 * (fraction || 0)}%`);
    return element;
}

/**
 * A small table in which each row's first cell names the rest.
 * @param {Child[][]} rows
 */
export function figureTable(rows) {
    const lines = rows.map(([name, ...cells]) =>
        make("tr", [make("th", name, { scope: "row" }), ...cells.map((cell) => make("td", cell))]),
    );
    return make("table.figures", lines);
}

/**
 * @param {string} title
 * @param {Child | Child[]} content
 * @param {string} [aside] Follows the title.
 */
export function section(title, content, aside = "") {
    const heading = make("h3", [title, aside && make("span.aside", ` · ${aside}`)]);
    return make("section", [heading, content].flat());
}
