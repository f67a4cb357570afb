// The trees behind the flame graphs. They grow only where they are looked at, because a whole
// bottom-up tree can be as large as the call tree times its depth.
import { heaviestFirst } from "./arrays.js";

/**
 * `node` is a node of the branch's function or context. In a bottom-up tree, `leaves` hold the
 * weight and `reached` is how far up each one's chain the branch stands.
 * @typedef {object} Branch
 * @property {number} node
 * @property {number} row
 * @property {number} from
 * @property {number} weight
 * @property {number} idle
 * @property {number[]} [leaves]
 * @property {number[]} [reached]
 * @property {Branch[]} [children]
 */

/** The cost of a bottom-up row grows with the whole tree, so there is a limit. */
export const MOST_CALLERS = 200;

export class TopDownTree {
    /**
     * @param {import("./tree.js").CallTree} tree
     * @param {Weights} weights
     */
    constructor(tree, weights) {
        this.tree = tree;
        this.weights = weights;
        this.rows = tree.depth.reduce(
            (rows, depth, node) => (weights.self[node] > 0 ? Math.max(rows, depth + 1) : rows),
            0,
        );
        /** @type {Branch} */
        this.root = { node: -1, row: -1, from: 0, weight: weights.sum, idle: 0 };
    }

    /**
     * Side by side from the parent's left edge, the heaviest first.
     * @param {Branch} branch
     */
    children(branch) {
        if (!branch.children) {
            branch.children = this.sprout(branch).sort((a, b) => b.weight - a.weight);
            let { from } = branch;
            for (const child of branch.children) {
                child.from = from;
                from += child.weight;
            }
        }
        return branch.children;
    }

    /**
     * @param {Branch} branch
     * @returns {Branch[]}
     */
    sprout(branch) {
        const { end, count } = this.tree;
        const { total, idle } = this.weights;
        const children = [];
        for (let node = branch.node + 1; node < (end[branch.node] ?? count); node = end[node]) {
            if (total[node] === 0) continue;
            children.push({
                node,
                row: branch.row + 1,
                from: 0,
                weight: total[node],
                idle: idle[node],
            });
        }
        return children;
    }

    /**
     * The outermost branches of marked functions, the heaviest first.
     * @param {Uint8Array} marked
     */
    search(marked) {
        const nodes = this.tree.outermost(marked);
        const order = heaviestFirst(nodes.map((node) => this.weights.total[node]));
        return {
            count: order.length,
            weight: nodes.reduce((sum, node) => sum + this.weights.total[node], 0),
            branch: (/** @type {number} */ i) => this.branchOf(nodes[order[i]]),
        };
    }

    /** @param {number} node */
    branchOf(node) {
        let branch = this.root;
        for (const step of this.tree.chain(node)) {
            branch = this.children(branch).find((child) => child.node === step) ?? branch;
        }
        return branch;
    }
}

export class BottomUpTree extends TopDownTree {
    /**
     * @param {import("./tree.js").CallTree} tree
     * @param {Weights} weights
     */
    constructor(tree, weights) {
        super(tree, weights);
        this.rows = Math.min(this.rows, MOST_CALLERS + 1);
        this.ownIdle = weights.idle.slice();
        tree.parent.forEach((parent, node) => {
            if (parent >= 0) this.ownIdle[parent] -= weights.idle[node];
        });
        this.root.leaves = this.root.reached = [];
        weights.self.forEach((self, node) => self > 0 && this.root.leaves?.push(node));
    }

    /** @param {Branch} branch */
    sprout(branch) {
        const { tree, weights } = this;
        const { leaves = [], reached = [] } = branch;
        const row = branch.row + 1;
        /** @type {Map<number, Branch>} */
        const children = new Map();
        for (let i = 0; i < leaves.length && row < this.rows; i++) {
            const node = row === 0 ? reached[i] : tree.parent[reached[i]];
            if (node < 0) continue;
            let child = children.get(tree.key(node));
            if (!child) {
                child = { node, row, from: 0, weight: 0, idle: 0, leaves: [], reached: [] };
                children.set(tree.key(node), child);
            }
            child.weight += weights.self[leaves[i]];
            child.idle += this.ownIdle[leaves[i]];
            child.leaves?.push(leaves[i]);
            child.reached?.push(node);
        }
        branch.leaves = branch.reached = undefined;
        return [...children.values()];
    }

    /**
     * The branches of the first row, where each function has its own instructions.
     * @param {Uint8Array} marked
     */
    search(marked) {
        const found = this.children(this.root).filter(({ node }) => marked[this.tree.fn[node]]);
        const weight = found.reduce((sum, branch) => sum + branch.weight, 0);
        return { count: found.length, weight, branch: (/** @type {number} */ i) => found[i] };
    }
}
