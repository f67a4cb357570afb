// A flame graph's scene: a tree of branches, each as wide as its weight.
import { bisect } from "./arrays.js";
import { BottomUpTree, MOST_CALLERS, TopDownTree } from "./branches.js";
import { baseName, grouped, percent } from "./format.js";
import { PLAIN_AXIS } from "./viewport.js";

/** How deep the minimap looks for lit functions. */
const MARKED_ROWS = 64;

/** @typedef {import("./branches.js").Branch} FlameBranch */

/**
 * A box with `crumbs` stands for that many neighbours that are each too narrow to draw.
 * @typedef {Box & {branch: FlameBranch, crumbs: number}} FlameBox
 */

/**
 * @typedef {object} FlameStyle
 * @property {string} caption
 * @property {(branch: FlameBranch) => string} [remark]
 * @property {(branch: FlameBranch, palette: import("./palette.js").Palette) => number} colour
 * @property {(branch: FlameBranch) => string[][]} figures
 * @property {(weight: number) => string} [share] Of the boxes that a search finds.
 */

/** @implements {Scene<FlameBox>} */
export class FlameScene {
    axis = PLAIN_AXIS;
    origin = 0;
    /** @type {Heading[]} */
    headings = [];

    /**
     * @param {import("./page.js").Page} page
     * @param {TopDownTree} branches
     * @param {FlameStyle} style
     */
    constructor(page, branches, style) {
        this.page = page;
        this.branches = branches;
        this.style = style;
        this.extent = branches.root.weight;
        this.rows = branches.rows;
        this.caption = style.caption;
    }

    /** @param {Sight} sight */
    picture({ from, to, cell, firstRow, lastRow }) {
        const { tree, palette } = this.page;
        /** @type {FlameBox[]} */
        const boxes = [];
        const pending = [this.branches.root];
        for (let parent; (parent = pending.pop());) {
            const children = this.branches.children(parent);
            const endOf = (/** @type {number} */ i) => children[i].from + children[i].weight;
            let i = bisect(0, children.length, (k) => endOf(k) > from);
            for (; i < children.length && children[i].from < to; i++) {
                const branch = children[i];
                // The rest are narrower still, so one box takes them all.
                const crumbs = branch.weight < cell / 2 ? children.length - i : 0;
                if (branch.row >= firstRow) {
                    boxes.push({
                        row: branch.row,
                        from: branch.from,
                        to: endOf(crumbs ? children.length - 1 : i),
                        fn: crumbs > 1 ? -1 : tree.fn[branch.node],
                        name: crumbs > 1 ? "" : tree.label(branch.node),
                        remark: this.style.remark?.(branch),
                        colour:
                            crumbs > 1 ? palette.packed.quiet : this.style.colour(branch, palette),
                        branch,
                        crumbs,
                    });
                }
                if (crumbs) break;
                if (branch.row < lastRow) pending.push(branch);
            }
        }
        return { boxes, veils: [] };
    }

    /**
     * @param {number} cell
     * @param {number} mostRows
     */
    overview(cell, mostRows) {
        const { lit } = this.page;
        const rows = Math.min(this.rows, mostRows);
        const lastRow = (lit.includes(1) ? MARKED_ROWS : rows) - 1;
        const { boxes } = this.picture({ from: 0, to: this.extent, cell, firstRow: 0, lastRow });
        const marks = boxes.filter((box) => lit[box.fn]);
        return { boxes: boxes.filter((box) => box.row < rows), veils: [], rows, marks };
    }

    /** @param {FlameBox} box */
    inspect(box) {
        const { data, tree, basis } = this.page;
        const { branch, crumbs, fn } = box;
        const title = fn >= 0 ? data.functions.name[fn] : tree.label(branch.node);
        const together = [["Together", basis.amount(box.to - box.from)]];
        const tip =
            crumbs > 1
                ? { title: `${grouped(crumbs)} more`, rows: together, note: "Zoom in to see them." }
                : {
                      title,
                      subtitle: baseName(this.page.path(fn)),
                      rows: this.style.figures(branch),
                  };
        return { tip, place: box };
    }

    matches() {
        const { count, branch, weight: found } = this.branches.search(this.page.lit);
        const place = (/** @type {number} */ index) => {
            const { from, weight, row } = branch(index);
            return { from, to: from + weight, row };
        };
        return { count, noun: "box", place, share: this.style.share?.(found) };
    }
}

/**
 * @param {import("./profile_page.js").ProfilePage} page
 * @param {boolean} bottomUp
 */
export function profileFlame(page, bottomUp) {
    const { tree, scope, basis } = page;
    const branches = new (bottomUp ? BottomUpTree : TopDownTree)(tree, scope);
    const share = (/** @type {string} */ name, /** @type {number} */ weight) => [
        name,
        basis.amount(weight),
        percent(weight, scope.sum),
    ];
    const figures = (/** @type {FlameBranch} */ { node, row, weight, idle }) => {
        const isCall = !bottomUp && tree.fn[node] >= 0;
        const rows = [share(!bottomUp ? "Total" : row === 0 ? "Self" : "Through here", weight)];
        if (isCall) rows.push(share("Self", scope.self[node]));
        if (idle > 0) rows.push(share("Idle", idle));
        if (isCall && scope.calls) rows.push(["Calls", grouped(scope.calls[node])]);
        return rows;
    };
    const cut = bottomUp && branches.rows > MOST_CALLERS ? ` (the nearest ${MOST_CALLERS})` : "";
    const layout = bottomUp
        ? `Each function's own share, with its callers below it${cut}.`
        : "Each call path, as wide as its total, the heaviest on the left.";
    return new FlameScene(page, branches, {
        caption: `${layout} ${basis.caption}`,
        share: (weight) => basis.share(weight, scope.sum) + (bottomUp ? " self" : ""),
        colour: ({ node, idle, weight }, { functions, packed }) =>
            idle === weight || tree.fn[node] < 0 ? packed.quiet : functions[tree.fn[node]],
        figures,
    });
}
