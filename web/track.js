// One core's timeline, indexed for drawing: where each span starts, and a lane for each context.
import { bisect } from "./arrays.js";

/** The spans of one context, counted from 0. */
export class Lane {
    /**
     * @param {Track} track
     * @param {number} context
     * @param {Int32Array} spans
     * @param {import("./tree.js").CallTree} tree
     */
    constructor(track, context, spans, tree) {
        this.track = track;
        this.context = context;
        this.spans = spans;
        this.count = spans.length;
        this.depth = 0;
        /** The lane's weight before each span, and the idle part of that. */
        this.before = new Float64Array(this.count + 1);
        this.idleBefore = new Float64Array(this.count + 1);
        /** How many calls of each span go on from the one before it. */
        this.shared = new Int32Array(this.count);
        for (let i = 0; i < this.count; i++) {
            const weight = this.end(i) - this.start(i);
            this.before[i + 1] = this.before[i] + weight;
            this.idleBefore[i + 1] = this.idleBefore[i] + (track.idle[spans[i]] ? weight : 0);
            this.depth = Math.max(this.depth, tree.depth[this.node(i)]);
            if (i > 0) this.shared[i] = tree.sharedDepth(this.node(i - 1), this.node(i));
        }
    }

    /** @param {number} i */
    start(i) {
        return this.track.starts[this.spans[i]];
    }

    /** @param {number} i */
    end(i) {
        return this.track.starts[this.spans[i] + 1];
    }

    /** @param {number} i */
    node(i) {
        return this.track.node[this.spans[i]];
    }

    /**
     * How many calls go on all the way from one span to a later one.
     * @param {number} first
     * @param {number} last
     */
    sharedFrom(first, last) {
        let least = this.depth;
        for (let i = first + 1; i <= last; i++) least = Math.min(least, this.shared[i]);
        return least;
    }

    /**
     * How much of the run, hidden idle included, lies between a span and the one before it.
     * @param {number} i
     */
    pauseBefore(i) {
        const { runStarts } = this.track;
        const previousWeight = this.before[i] - this.before[i - 1];
        return runStarts[this.spans[i]] - runStarts[this.spans[i - 1]] - previousWeight;
    }
}

/** With idle hidden, its axis counts only busy instructions; the run's axis counts them all. */
export class Track {
    /**
     * @param {SpanTable} spans
     * @param {boolean} hideIdle
     * @param {import("./tree.js").CallTree} tree
     */
    constructor(spans, hideIdle, tree) {
        const most = spans.node.length;
        this.resolution = spans.resolution;
        this.node = new Int32Array(most);
        this.idle = new Uint8Array(most);
        this.starts = new Float64Array(most + 1);
        this.runStarts = new Float64Array(most);
        let count = 0;
        for (let i = 0, at = 0; i < most; at += spans.weight[i++]) {
            if (spans.weight[i] === 0 || (hideIdle && spans.idle[i])) continue;
            this.node[count] = spans.node[i];
            this.idle[count] = spans.idle[i];
            this.runStarts[count] = at;
            this.starts[count + 1] = this.starts[count] + spans.weight[i];
            count++;
        }
        this.count = count;
        this.extent = this.starts[count];
        this.lanes = this.#splitByContext(tree);
    }

    /** @param {import("./tree.js").CallTree} tree */
    #splitByContext(tree) {
        const sizes = new Int32Array(tree.data.contexts.root.length);
        for (let i = 0; i < this.count; i++) sizes[tree.context[this.node[i]]]++;
        const lists = Array.from(sizes, (size) => new Int32Array(size));
        for (let i = this.count - 1; i >= 0; i--) {
            const context = tree.context[this.node[i]];
            lists[context][--sizes[context]] = i;
        }
        return lists.flatMap((spans, context) =>
            spans.length ? [new Lane(this, context, spans, tree)] : [],
        );
    }

    /**
     * The span that holds a position, or `count` past the end.
     * @param {number} at
     */
    spanAt(at) {
        return bisect(0, this.count, (i) => this.starts[i + 1] > at);
    }

    /** @param {number} at */
    toRun(at) {
        const span = Math.min(this.spanAt(at), this.count - 1);
        return span < 0 ? at : this.runStarts[span] + at - this.starts[span];
    }

    /** @param {number} at */
    fromRun(at) {
        const span = bisect(0, this.count, (i) => this.runStarts[i] > at) - 1;
        if (span < 0) return 0;
        return Math.min(this.starts[span] + at - this.runStarts[span], this.starts[span + 1]);
    }

    /**
     * Adds what ran in a range to each node's self and idle.
     * @param {Interval} range
     * @param {Numbers} self
     * @param {Numbers} idle
     */
    addRange({ from, to }, self, idle) {
        for (let i = this.spanAt(from); i < this.count && this.starts[i] < to; i++) {
            const weight = Math.min(this.starts[i + 1], to) - Math.max(this.starts[i], from);
            self[this.node[i]] += weight;
            if (this.idle[i]) idle[this.node[i]] += weight;
        }
    }
}
