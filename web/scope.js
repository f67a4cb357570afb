// Figures for the part of the run that the user chose: all of it, a recorded frame or a range.

/** @typedef {import("./tree.js").CallTree} Tree */

/**
 * @param {Numbers} figures
 * @param {Numbers} idle
 */
function lessIdle(figures, idle) {
    return figures.map((figure, i) => figure - idle[i]);
}

/**
 * @param {Tree} tree
 * @param {{self: Numbers, idle: Numbers}} nodes
 * @param {boolean} hideIdle
 */
function weighNodes(tree, { self, idle }, hideIdle) {
    return hideIdle ? tree.weigh(lessIdle(self, idle)) : tree.weigh(self, idle);
}

/**
 * Sums nodes by function. A recursive function's total counts once.
 * @param {Tree} tree
 * @param {Weights} weights
 * @param {Numbers | null} calls
 * @returns {Figures}
 */
function tabulate(tree, weights, calls) {
    const column = () => new Float64Array(tree.data.functions.name.length);
    const figures = { self: column(), total: column(), calls: calls && column() };
    const countedUntil = column();
    tree.fn.forEach((fn, node) => {
        if (fn < 0) return;
        figures.self[fn] += weights.self[node];
        if (figures.calls && calls) figures.calls[fn] += calls[node];
        if (node < countedUntil[fn]) return;
        figures.total[fn] += weights.total[node];
        countedUntil[fn] = tree.end[node];
    });
    return figures;
}

/**
 * The functions' figures are the report's own, which stay exact where the tree is folded.
 * @param {ProfileData} data
 * @param {Tree} tree
 * @param {boolean} hideIdle
 * @returns {Scope}
 */
export function wholeScope({ nodes, functions }, tree, hideIdle) {
    const { self, idle, total, totalIdle, calls } = functions;
    const busy = () => ({ self: lessIdle(self, idle), total: lessIdle(total, totalIdle), calls });
    return {
        ...weighNodes(tree, nodes, hideIdle),
        calls: nodes.calls,
        functions: hideIdle ? busy() : functions,
        resolution: 1,
    };
}

/**
 * @param {Flight} flight
 * @param {Tree} tree
 * @param {boolean} hideIdle
 * @returns {Scope}
 */
export function flightScope({ shares }, tree, hideIdle) {
    const [self, idle, calls] = [shares.self, shares.idle, shares.calls].map((figures) => {
        const byNode = new Float64Array(tree.count);
        shares.node.forEach((node, i) => (byNode[node] += figures[i]));
        return byNode;
    });
    const weights = weighNodes(tree, { self, idle }, hideIdle);
    const functions = tabulate(tree, weights, calls);
    return { ...weights, calls, functions, resolution: 1 };
}

/**
 * A timeline does not tell one call from the next, so a range has no call counts.
 * @param {import("./track.js").Track[]} tracks
 * @param {Interval} range
 * @param {Tree} tree
 * @returns {Scope}
 */
export function rangeScope(tracks, range, tree) {
    const self = new Float64Array(tree.count);
    const idle = new Float64Array(tree.count);
    for (const track of tracks) track.addRange(range, self, idle);
    const weights = tree.weigh(self, idle);
    const resolution = Math.max(...tracks.map((track) => track.resolution));
    const functions = tabulate(tree, weights, null);
    return { ...weights, calls: null, functions, resolution };
}

/**
 * A function's callers or callees, the heaviest first. Each has a node that stands for it, and
 * what ran through such calls, counted once where they recur. With idle hidden that may be nothing.
 * @param {Tree} tree
 * @param {Pick<Scope, "total" | "calls">} scope
 * @param {number} fn
 * @param {"callers" | "callees"} side
 */
export function neighbours(tree, scope, fn, side) {
    /** @type {Map<number, {node: number, total: number, calls: number, until: number}>} */
    const found = new Map();
    for (let callee = 0; callee < tree.count; callee++) {
        const caller = tree.parent[callee];
        if (caller < 0 || tree.fn[side === "callers" ? callee : caller] !== fn) continue;
        const node = side === "callers" ? caller : callee;
        const entry = found.get(tree.key(node)) ?? { node, total: 0, calls: 0, until: 0 };
        found.set(tree.key(node), entry);
        entry.calls += scope.calls?.[callee] ?? 0;
        if (callee < entry.until) continue;
        entry.total += scope.total[callee];
        entry.until = tree.end[callee];
    }
    const ran = [...found.values()].filter((entry) => entry.total || entry.calls);
    return ran.sort((a, b) => b.total - a.total);
}
