// One core's timeline, indexed for drawing: where each span starts, which calls go on from one span
// to the next, and a lane for each context.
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
        /**
         * How many calls of each span go on from the one before it. The first and the extra last
         * count the calls that are cut off by the ends of the record.
         */
        this.shared = new Int32Array(this.count + 1);
        for (let i = 0; i < this.count; i++) {
            const weight = this.end(i) - this.start(i);
            this.before[i + 1] = this.before[i] + weight;
            this.idleBefore[i + 1] = this.idleBefore[i] + (track.idle[spans[i]] ? weight : 0);
            this.depth = Math.max(this.depth, tree.depth[this.node(i)]);
            this.shared[i] = track.shared[spans[i]];
        }
        this.shared[this.count] = track.unfinished[context];
        this.busy = this.before[this.count] - this.idleBefore[this.count];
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

/**
 * Whether a context goes on with its calls when it comes back from a pause. This is the one rule by
 * which a call is drawn as preempted.
 * @param {SpanTable} spans
 * @param {boolean} isHandler
 * @param {number} depth Of the chain that it comes back in.
 */
function resumes({ followsCalls, resolution }, isHandler, depth) {
    // An exact timeline does not mark a handler's end, but a new run starts in its first function.
    return followsCalls && (!isHandler || resolution > 1 || depth > 1);
}

/** With idle hidden, its axis counts only busy instructions; the run's axis counts them all. */
export class Track {
    /**
     * @param {SpanTable} spans
     * @param {boolean} hideIdle
     * @param {import("./tree.js").CallTree} tree
     * @param {string[]} kinds Of the contexts.
     */
    constructor(spans, hideIdle, tree, kinds) {
        const most = spans.node.length;
        this.resolution = spans.resolution;
        this.followsCalls = spans.followsCalls;
        this.node = new Int32Array(most);
        this.idle = new Uint8Array(most);
        this.shared = new Int32Array(most);
        this.starts = new Float64Array(most + 1);
        this.runStarts = new Float64Array(most);

        // Of each context: its latest span, shown or not, and the calls that have stayed open since
        // the last that was shown.
        const latest = new Int32Array(kinds.length).fill(-1);
        const ends = new Float64Array(kinds.length);
        const open = new Int32Array(kinds.length);
        const isHandler = kinds.map((kind) => kind === "exception");
        let [count, at] = [0, 0];
        for (let i = 0; i < most; at += spans.weight[i++]) {
            const node = spans.node[i];
            const context = tree.context[node];
            const depth = tree.depth[node];
            if (latest[context] < 0) {
                open[context] = spans.partial && (at === 0 || !isHandler[context]) ? depth : 0;
            } else if (ends[context] < at && !resumes(spans, isHandler[context], depth)) {
                open[context] = 0;
            } else {
                open[context] = Math.min(open[context], tree.sharedDepth(latest[context], node));
            }
            latest[context] = node;
            ends[context] = at + spans.weight[i];
            if (spans.weight[i] === 0 || (hideIdle && spans.idle[i])) continue;

            this.node[count] = node;
            this.idle[count] = spans.idle[i];
            this.shared[count] = open[context];
            this.runStarts[count] = at;
            this.starts[count + 1] = this.starts[count] + spans.weight[i];
            open[context] = depth;
            count++;
        }
        /** For each context, how many calls go on past the end of a record that is a part. */
        this.unfinished = open.map((calls, context) =>
            spans.partial && (ends[context] === at || !isHandler[context]) ? calls : 0,
        );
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

    /**
     * Where idle was cut out, an interval's end lies before the idle and its start after.
     * @param {number} at
     */
    toRun(at, isEnd = false) {
        let span = Math.min(this.spanAt(at), this.count - 1);
        if (isEnd && span > 0 && this.starts[span] === at) span--;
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
