// The shape of the call tree, and sums over it. Nodes are in depth-first order, so a subtree is
// a run of indices and nothing here recurses.
import { bisect } from "./arrays.js";

/** Up to this many callers away, a walk is quicker than a search. */
const NEARBY = 32;

export class CallTree {
    /** @param {PageData} data */
    constructor(data) {
        const { parent, fn } = data.nodes;
        this.data = data;
        this.parent = parent;
        this.fn = fn;
        this.count = parent.length;
        this.depth = new Int32Array(this.count);
        this.context = new Int32Array(this.count);
        /** The first node after each one's subtree. */
        this.end = new Int32Array(this.count);
        /** @type {number[][]} The nodes at each depth. */
        this.levels = [];

        data.contexts.root.forEach((root, context) => (this.context[root] = context));
        for (let node = 0; node < this.count; node++) {
            if (parent[node] >= 0) {
                this.depth[node] = this.depth[parent[node]] + 1;
                this.context[node] = this.context[parent[node]];
            }
            (this.levels[this.depth[node]] ??= []).push(node);
        }
        for (let node = this.count - 1; node >= 0; node--) {
            this.end[node] ||= node + 1;
            if (parent[node] >= 0) this.end[parent[node]] ||= this.end[node];
        }
    }

    /**
     * @param {number} node
     * @param {number} other
     */
    holds(node, other) {
        return other >= node && other < this.end[node];
    }

    /**
     * The node, or its ancestor at `depth` if it lies deeper.
     * @param {number} node
     * @param {number} depth
     */
    cutAt(node, depth) {
        if (this.depth[node] <= depth) return node;
        const level = this.levels[depth];
        return level[bisect(0, level.length, (i) => level[i] > node) - 1];
    }

    /**
     * The depth of the deepest node that holds both, which are in one context.
     * @param {number} node
     * @param {number} other
     */
    sharedDepth(node, other) {
        for (let step = 0; step < NEARBY; step++, node = this.parent[node]) {
            if (this.holds(node, other)) return this.depth[node];
        }
        const parts = (/** @type {number} */ depth) => !this.holds(this.cutAt(node, depth), other);
        return bisect(0, this.depth[node] + 1, parts) - 1;
    }

    /**
     * From the context's root down to the node.
     * @param {number} node
     */
    chain(node) {
        const chain = [];
        for (; node >= 0; node = this.parent[node]) chain.push(node);
        return chain.reverse();
    }

    /** @param {number} node */
    label(node) {
        const { functions, contexts } = this.data;
        const fn = this.fn[node];
        return fn >= 0 ? functions.label[fn] : `[${contexts.name[this.context[node]]}]`;
    }

    /**
     * One number for a function, or for a context where the node is its root.
     * @param {number} node
     */
    key(node) {
        return this.fn[node] >= 0 ? this.fn[node] : -1 - this.context[node];
    }

    /**
     * Each node's weight with everything below it.
     * @param {Numbers} self
     */
    rollUp(self) {
        const total = self.slice();
        for (let node = this.count - 1; node > 0; node--) {
            if (this.parent[node] >= 0) total[this.parent[node]] += total[node];
        }
        return total;
    }

    /**
     * @param {Numbers} self
     * @param {Numbers} [idle] The part of self that is idle.
     * @returns {Weights}
     */
    weigh(self, idle) {
        const total = this.rollUp(self);
        const sum = this.data.contexts.root.reduce((before, root) => before + total[root], 0);
        return { self, total, sum, idle: idle ? this.rollUp(idle) : new Float64Array(this.count) };
    }

    /**
     * The nodes of marked functions that lie below no other such node.
     * @param {Uint8Array} marked
     */
    outermost(marked) {
        const nodes = [];
        for (let node = 0; node < this.count;) {
            const found = this.fn[node] >= 0 && marked[this.fn[node]];
            if (found) nodes.push(node);
            node = found ? this.end[node] : node + 1;
        }
        return nodes;
    }

    /**
     * For each node, the outermost node of a marked function that holds it, or -1.
     * @param {Uint8Array} marked
     */
    under(marked) {
        const holder = new Int32Array(this.count).fill(-1);
        for (const node of this.outermost(marked)) holder.fill(node, node, this.end[node]);
        return holder;
    }
}
