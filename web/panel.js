// The panel beside a profile's views: the selected function, or else the hottest ones.
import { heaviestFirst } from "./arrays.js";
import { chainLinks, functionName, rankedRow } from "./cells.js";
import { figureTable, link, make, section } from "./dom.js";
import { amount, baseName, counted, grouped, mean, percent, sampling } from "./format.js";
import { frameDetails } from "./frame_details.js";
import { inlinesOf, linesOf } from "./lines.js";
import { neighbours } from "./scope.js";
import { showLine } from "./source_view.js";

const MOST_HOTTEST = 40;
const MOST_NEIGHBOURS = 200;
const OPEN_NEIGHBOURS = 8;
const MOST_LINES = 5;
const LONGEST_STACK = 60;

/** @typedef {import("./profile_page.js").ProfilePage} PanelPage */

/**
 * @param {import("./page.js").Page} page
 * @param {number} fn
 * @param {string} remark
 */
export function functionHeading(page, fn, remark) {
    const close = {
        onclick: () => page.select(-1),
        title: "Clear the selection",
        ariaLabel: "Clear the selection",
    };
    const name = make("h2", [page.palette.swatch(fn), page.data.functions.name[fn]]);
    return make("div.heading", [
        name,
        make("button.icon", "×", close),
        make("p.quiet", remark, { title: page.path(fn) }),
    ]);
}

/**
 * @param {PanelPage} page
 * @param {string} title
 * @param {Numbers} weights
 * @param {number} sum
 */
function hottestSection(page, title, weights, sum) {
    const order = heaviestFirst(weights).slice(0, MOST_HOTTEST);
    const rows = order.map((fn) => {
        const figures = [grouped(weights[fn]), percent(weights[fn], sum)];
        return rankedRow(functionName(page, fn), figures, weights[fn] / sum, () => page.select(fn));
    });
    return section(title, rows.length > 0 ? rows : make("p.quiet", "None ran here."));
}

/**
 * @param {PanelPage} page
 * @param {number} fn
 * @param {"callers" | "callees"} side
 */
function neighbourSection(page, fn, side) {
    const { tree, scope } = page;
    const all = neighbours(tree, scope, fn, side);
    const rows = all.slice(0, MOST_NEIGHBOURS).map(({ node, total, calls }) => {
        const other = tree.fn[node];
        return rankedRow(
            other < 0 ? make("span.name", tree.label(node)) : functionName(page, other),
            [grouped(total), scope.calls ? `${grouped(calls)}×` : percent(total, scope.sum)],
            total / scope.functions.total[fn],
            other < 0 ? null : () => page.select(other),
        );
    });
    const unlisted = all.length - rows.length;
    const rest = rows.splice(OPEN_NEIGHBOURS);
    const more = make("details", [
        make("summary", `${grouped(rest.length + unlisted)} more`),
        ...rest,
        unlisted > 0 && make("p.quiet", `and ${grouped(unlisted)} lighter still`),
    ]);
    const title = side === "callers" ? "Callers" : "Callees";
    return rows.length > 0 && section(title, [...rows, rest.length > 0 && more]);
}

/**
 * @param {PanelPage} page
 * @param {number} fn
 */
function costSection(page, fn) {
    const { tree, data } = page;
    const { costCalls, costSum, least, most, mostAt } = data.functions;
    if (costCalls[fn] === 0) return null;
    const contexts = tree.context.filter((_, node) => tree.fn[node] === fn);
    const cores = [...new Set(contexts.map((context) => data.contexts.core[context]))];
    const show = () => page.showMoment(cores[0], mostAt[fn] - most[fn], mostAt[fn]);
    const when = `ends at ${grouped(mostAt[fn])}`;
    const findable = page.canPlace && cores.length === 1;
    return section(
        page.scope.whole ? "Per call" : "Per call, in the whole run",
        figureTable([
            ["Least", grouped(least[fn]), ""],
            ["Mean", mean(costSum[fn], costCalls[fn]), ""],
            ["Worst", grouped(most[fn]), findable ? link("show", show, `It ${when}`) : ""],
        ]),
    );
}

/**
 * @param {PanelPage} page
 * @param {number} fn
 */
function linesSection(page, fn) {
    const { files, functions, inlinedNames } = page.data;
    const lines = linesOf(page.data, fn).filter((line) => line.self > 0);
    const rows = lines.slice(0, MOST_LINES).map((line) => {
        const place = `${baseName(files.path[line.file])}:${line.line} `;
        const name = make("span.name", [place, make("span.quiet", inlinedNames[line.inlined])]);
        const figures = [grouped(line.self), percent(line.self, functions.self[fn])];
        return rankedRow(name, figures, line.self / functions.self[fn], () =>
            showLine(page, fn, line),
        );
    });
    const inlined = inlinesOf(page.data, fn).length - 1;
    const all = `All lines${inlined > 0 ? ` and ${counted(inlined, "inlined function")}` : ""}`;
    const more = make(
        "p",
        link(all, () => page.set({ view: "source", line: "" })),
    );
    const title = page.scope.whole ? "Hottest lines" : "Hottest lines, in the whole run";
    return rows.length > 0 && section(title, [...rows, more]);
}

/**
 * @param {PanelPage} page
 * @param {number} fn
 */
function functionDetails(page, fn) {
    const { scope, data } = page;
    const { line, address, size } = data.functions;
    const { self, total, calls } = scope.functions;
    const facts = [
        page.path(fn) && baseName(page.path(fn)) + (line[fn] ? `:${line[fn]}` : ""),
        size[fn] > 0 && counted(size[fn], "byte"),
        // A baseline keeps no addresses.
        address[fn] > 0 && `0x${address[fn].toString(16).padStart(8, "0")}`,
    ];
    const figures = [
        ["Self", grouped(self[fn]), percent(self[fn], scope.sum)],
        ["Total", grouped(total[fn]), percent(total[fn], scope.sum)],
        ...(calls ? [["Calls", grouped(calls[fn]), ""]] : []),
    ];
    return [
        make("section", [
            functionHeading(page, fn, facts.filter(Boolean).join(" · ")),
            figureTable(figures),
        ]),
        costSection(page, fn),
        neighbourSection(page, fn, "callers"),
        neighbourSection(page, fn, "callees"),
        linesSection(page, fn),
    ];
}

/**
 * @param {PanelPage} page
 * @param {number} context
 */
function contextDetails(page, context) {
    const { tree, scope, data } = page;
    const { name, root, stackBytes, stackNode } = data.contexts;
    const self = new Float64Array(data.functions.name.length);
    for (let node = root[context] + 1; node < tree.end[root[context]]; node++) {
        self[tree.fn[node]] += scope.self[node];
    }
    const stack = `Deepest stack: ${counted(stackBytes[context], "byte")}`;
    return [
        make("section", make("h2", `[${name[context]}]`)),
        stackNode[context] >= 0 &&
            section(stack, make("p", chainLinks(page, stackNode[context], LONGEST_STACK))),
        hottestSection(page, "Its hottest functions", self, scope.total[root[context]]),
    ];
}

/**
 * What the figures are of, where that is not the whole run.
 * @param {PanelPage} page
 */
function scopeDetails(page) {
    const { range, scope, data, origin } = page;
    const sampled = sampling(scope.resolution, data.unit);
    const estimate = sampled && make("p.warning", sampled);
    if (!range || !page.get("range")) return [...frameDetails(page), estimate];
    const ends = `${grouped(range.from - origin)} to ${grouped(range.to - origin)}`;
    return [section(`Range ${ends}`, make("p", amount(scope.sum, data.unit))), estimate];
}

/** @param {PanelPage} page */
export function profilePanel(page) {
    const { selected, found, scope, data } = page;
    const context =
        page.get("view") === "contexts" ? data.contexts.name.indexOf(page.get("context")) : -1;
    if (selected >= 0) return [...functionDetails(page, selected), ...scopeDetails(page)];
    if (context >= 0) return contextDetails(page, context);
    const { self, total } = scope.functions;
    const hottest = found
        ? hottestSection(
              page,
              "Found functions, by total",
              total.map((sum, fn) => sum * found[fn]),
              scope.sum,
          )
        : hottestSection(page, "Hottest functions, by self", self, scope.sum);
    return [...scopeDetails(page), hottest];
}
