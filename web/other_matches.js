// What a search finds in a profile when it finds no function: inlined code, a context, source text.
import { indices } from "./arrays.js";
import { linesOf } from "./lines.js";
import { showLine, sourceLines } from "./source_view.js";

/** @typedef {import("./profile_page.js").ProfilePage} SearchedPage */
/** @typedef {(name: string) => boolean} Finds */

/**
 * @param {SearchedPage} page
 * @param {Finds} finds
 * @returns {Matches}
 */
function inlinedMatches(page, finds) {
    const { inlines, inlinedNames } = page.data;
    const found = inlinedNames.map(finds);
    const rows = indices(inlines.fn.length, (row) => found[inlines.inlined[row]]);
    rows.sort((a, b) => inlines.total[b] - inlines.total[a]);
    const hosts = [...new Set(rows.map((row) => inlines.fn[row]))];
    const show = (/** @type {number} */ i) => {
        const hottest = linesOf(page.data, hosts[i]).find((line) => found[line.inlined]);
        showLine(page, hosts[i], hottest);
    };
    return { count: hosts.length, noun: "function", share: "inlined there", show };
}

/**
 * @param {SearchedPage} page
 * @param {Finds} finds
 * @returns {Matches}
 */
function contextMatches(page, finds) {
    const names = page.data.contexts.name.filter((name) => finds(name) || finds(`[${name}]`));
    const show = (/** @type {number} */ i) =>
        page.set({ view: "contexts", context: names[i], stretch: "", fn: "" });
    return { count: names.length, noun: "context", show };
}

/**
 * Only lines that ran have a place in the Source view.
 * @param {SearchedPage} page
 * @param {Finds} finds
 * @returns {Matches}
 */
function sourceMatches(page, finds) {
    const { sites, locations, files } = page.data;
    const texts = files.text.map((_, file) => sourceLines(page, file));
    const found = Array.from(locations.file, (file, at) => {
        const text = texts[file]?.[locations.line[at] - 1];
        return text !== undefined && finds(text);
    });
    /** @type {Map<string, {fn: number, file: number, line: number}>} */
    const lines = new Map();
    sites.location.forEach((own, site) => {
        for (let at = own; locations.file[at] !== undefined; at = locations.caller[at]) {
            const [fn, file, line] = [sites.fn[site], locations.file[at], locations.line[at]];
            if (found[at]) lines.set(`${file}:${line}`, { fn, file, line });
        }
    });
    const all = [...lines.values()].sort((a, b) => a.file - b.file || a.line - b.line);
    return {
        count: all.length,
        noun: "source line",
        show: (i) => showLine(page, all[i].fn, all[i]),
    };
}

/**
 * @param {SearchedPage} page
 * @param {Finds} finds
 */
export function otherMatches(page, finds) {
    for (const search of [inlinedMatches, contextMatches, sourceMatches]) {
        const matches = search(page, finds);
        if (matches.count > 0) return matches;
    }
    return undefined;
}
