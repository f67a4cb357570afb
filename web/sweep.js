// Turns a lane's spans into boxes. The work is bounded by the pixels and rows in sight, however
// many spans there are and however deep their chains go.
import { bisect, scatter } from "./arrays.js";

/** In cells. */
const LONG_PAUSE = 4;

/** @typedef {import("./track.js").Lane} SweptLane */

/**
 * Spans [first, end) of a lane, drawn as the chain of the one span `sample`.
 * @typedef {Interval & {first: number, end: number, sample: number}} Piece
 */

/**
 * A box of the timeline: the lane's spans `first` and `last` are both inside `node`.
 * @typedef {Box & {lane: SweptLane, node: number, first: number, last: number}} LaneBox
 */

/**
 * A span at least a cell wide is a piece of its own. So is one beside a long pause, because it shows
 * where the thread waited. The rest of a cell's spans share a piece, and one is picked by weight, at
 * a scattered place so that a loop cannot alias.
 * One piece beyond each side lets a preempted call be drawn across the edge.
 * @param {SweptLane} lane
 * @param {Sight} sight
 */
export function piecesOf(lane, { from, to, cell }) {
    const { before, count } = lane;
    const pausesAt = (/** @type {number} */ i) =>
        i > 0 && i < count && lane.start(i) - lane.end(i - 1) >= LONG_PAUSE * cell;
    const standsAlone = (/** @type {number} */ i) =>
        before[i + 1] - before[i] >= cell || pausesAt(i) || pausesAt(i + 1);
    const left = Math.floor(from / cell) * cell;
    /** @type {Piece[]} */
    const pieces = [];
    let first = Math.max(bisect(0, count, (i) => lane.start(i) >= left) - 1, 0);
    while (first < count) {
        const start = lane.start(first);
        let end = first + 1;
        let sample = first;
        if (!standsAlone(first) && start >= left) {
            const index = Math.floor(start / cell);
            const cellEnd = (index + 1) * cell;
            end = bisect(end, Math.min(count, first + cell), (i) => lane.start(i) >= cellEnd);
            if (standsAlone(end - 1)) end--;
            const pick = before[first] + scatter(index) * (before[end] - before[first]);
            sample = bisect(first, end - 1, (i) => before[i + 1] > pick);
        }
        pieces.push({ from: start, to: lane.end(end - 1), first, end, sample });
        if (start >= to) break;
        first = end;
    }
    return pieces;
}

/**
 * The depth down to which a piece's calls go on for at least `length` from its start.
 * @param {Piece[]} pieces
 * @param {number[]} shared How many calls go on into each piece from the one before.
 * @param {number} first
 * @param {number} length
 */
function depthThatLasts(pieces, shared, first, length) {
    let depth = Infinity;
    for (let i = first; depth > 0 && pieces[i].to - pieces[first].from < length; i++) {
        depth = Math.min(depth, shared[i + 1] ?? 0);
    }
    return depth;
}

/**
 * Stacks the pieces' chains into boxes for the depths from `least` to `most`. Calls of one function
 * that follow each other share a box while each is narrower than `apart`, and no more than
 * `longestPause` lies between them.
 * @param {import("./tree.js").CallTree} tree
 * @param {SweptLane} lane
 * @param {Piece[]} pieces
 * @param {{least: number, most: number, apart: number, longestPause: number}} limits
 * @param {(node: number, piece: Piece) => LaneBox} open Makes a box and keeps it.
 */
export function stackPieces(tree, lane, pieces, { least, most, apart, longestPause }, open) {
    /** @type {LaneBox[]} The unfinished box at each depth, from `least` down. */
    const stack = [];
    /** @type {number[]} Where the latest call in each of them began. */
    const began = [];
    const closeTo = (/** @type {number} */ height, /** @type {Piece} */ last) => {
        while (stack.length > height) {
            const box = /** @type {LaneBox} */ (stack.pop());
            box.to = last.to;
            box.last = last.sample;
        }
    };
    /** @type {number[]} */
    const entered = [];
    let [previous] = pieces;
    const shared = pieces.map(({ sample }, i) =>
        lane.sharedFrom(pieces[i - 1]?.sample ?? sample, sample),
    );
    for (const [i, piece] of pieces.entries()) {
        const ended = Math.max(shared[i] + 1 - least, 0);
        const isPaused = piece.from - previous.to > longestPause;
        if (isPaused || depthThatLasts(pieces, shared, i, apart) >= ended + least)
            closeTo(ended, previous);
        for (let level = ended; level < stack.length; level++) {
            if (previous.to - began[level] >= apart) closeTo(level, previous);
            began[level] = piece.from;
        }
        let node = tree.cutAt(lane.node(piece.sample), most);
        let level = tree.depth[node] - least;
        for (; level >= 0 && stack[level]?.node !== node; level--, node = tree.parent[node]) {
            entered.push(node);
        }
        closeTo(Math.max(level + 1, 0), previous);
        for (let joined = ended; joined < stack.length; joined++)
            stack[joined].remark = "(several calls)";
        while (entered.length > 0) {
            began[stack.length] = piece.from;
            stack.push(open(/** @type {number} */ (entered.pop()), piece));
        }
        previous = piece;
    }
    closeTo(0, previous);
}

/**
 * What a box stands for: from the start of its first call to the end of its last. A context's root
 * is no call, so its box stands for the times that the context had the core.
 * @param {import("./tree.js").CallTree} tree
 * @param {Pick<LaneBox, "lane" | "node" | "first" | "last">} box
 */
export function measureBox(tree, { lane, node, first, last }) {
    const depth = tree.depth[node];
    const continues = (/** @type {number} */ i) =>
        depth > 0 ? lane.shared[i] >= depth : i > 0 && i < lane.count && lane.pauseBefore(i) === 0;
    while (first > 0 && continues(first)) first--;
    while (last + 1 < lane.count && continues(last + 1)) last++;
    const sums = { total: 0, self: 0, idle: 0, stretches: 0 };
    for (let i = first; i <= last; i++) {
        if (!tree.holds(node, lane.node(i))) continue;
        const weight = lane.before[i + 1] - lane.before[i];
        sums.total += weight;
        sums.idle += lane.idleBefore[i + 1] - lane.idleBefore[i];
        if (lane.node(i) === node) sums.self += weight;
        if (i === first || !continues(i)) sums.stretches++;
    }
    const [from, to] = [lane.start(first), lane.end(last)];
    const others = to - from - (lane.before[last + 1] - lane.before[first]);
    const [cutBefore, cutAfter] = [continues(first), continues(last + 1)];
    const pauseBefore = first > 0 ? lane.pauseBefore(first) : 0;
    return { ...sums, from, to, others, cutBefore, cutAfter, pauseBefore };
}
