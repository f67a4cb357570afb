// The timeline's scene: a lane for each context, all on one axis. A lane's first row shows when
// the context ran, and the rows below show its calls.
import { scatter } from "./arrays.js";
import { Basis } from "./basis.js";
import { amount, counted, percent } from "./format.js";
import { arrangeLanes, laneChanges } from "./lanes.js";
import { blend } from "./palette.js";
import { withMargin } from "./profile_page.js";
import { measureBox, piecesOf, stackPieces } from "./sweep.js";

const BAND_LEVELS = 4;
const IDLE_GREYNESS = 0.94;

/** A call at least this many cells wide gets a box of its own. */
const CELLS_APART = 6;

/** And one at least this wide, a label of its own. */
const CELLS_LABELLED = 64;

/** @typedef {import("./sweep.js").LaneBox} TimelineBox */
/** @typedef {import("./lanes.js").LaneRows} LaneRows */

/** @param {import("./profile_page.js").ProfilePage} page */
function timelineCaption(page) {
    const { unit, sampled } = page.data;
    const resolution = Math.max(...page.tracks.map((track) => track.resolution));
    return [
        resolution > 1
            ? `Decimated: one sample for each ${amount(resolution, unit)}.`
            : !sampled && "Full resolution: every change of call chain.",
        sampled && "The axis is the host's wall time, sampled.",
        page.flight && "The axis counts from the frame's start.",
        page.hidesIdle && "Idle is cut out, so the ruler skips.",
        page.tracks.length > 1 && "Each core counts its own.",
        "Drag on the ruler to select a range.",
    ]
        .filter(Boolean)
        .join(" ");
}

/**
 * A run of calls that are each too narrow for a name gets one label along all of it.
 * @param {TimelineBox[]} boxes In the order of their starts.
 * @param {number} cell
 */
function shareLabels(boxes, cell) {
    /** @type {TimelineBox[]} The first box of the latest run in each row. */
    const heads = [];
    const firstRow = boxes[0]?.row;
    for (const box of boxes) {
        const head = heads[box.row - firstRow];
        const last = head?.labelUntil ?? head;
        const follows = head?.node === box.node && box.from - last.to <= 2 * cell;
        if (follows && Math.max(last.to - last.from, box.to - box.from) < CELLS_LABELLED * cell) {
            head.labelUntil = box;
            box.covered = true;
        } else {
            heads[box.row - firstRow] = box;
        }
    }
}

/**
 * Whatever keeps a box from being read as one whole call.
 * @param {TimelineBox} box
 * @param {ReturnType<typeof measureBox>} sums
 * @param {boolean} inThread
 */
function boxNotes({ lane: { track }, fn }, sums, inThread) {
    const { stretches, cutBefore, cutAfter, total, pauseBefore } = sums;
    const ends = [cutBefore && "began before", cutAfter && "goes on after"].filter(Boolean);
    const isSampled = track.resolution > 1;
    const many = isSampled ? "Several stretches" : counted(stretches, "stretch");
    return [
        stretches > 1 && `${many}, too close together to draw apart.`,
        ends.length > 0 && `Cut off: it ${ends.join(" and ")} this record.`,
        fn >= 0 && !track.followsCalls && "It may be a part of a call, or several calls.",
        isSampled &&
            inThread &&
            fn >= 0 &&
            pauseBefore > 0 &&
            "It may have begun before its thread last paused.",
        isSampled && total <= track.resolution && "One sample: it may have been far shorter.",
    ]
        .filter(Boolean)
        .join(" ");
}

/** @implements {Scene<TimelineBox>} */
export class TimelineScene {
    /** @param {import("./profile_page.js").ProfilePage} page */
    constructor(page) {
        this.page = page;
        this.tracks = page.tracks;
        this.lanes = arrangeLanes(page);
        this.headings = this.lanes.length > 1 ? this.lanes : [];
        this.axis = page.axis;
        this.extent = page.axis.extent;
        this.origin = page.origin;
        this.rows = this.lanes.reduce((rows, lane) => rows + lane.rows, 0);
        this.caption = timelineCaption(page);
    }

    range() {
        return this.page.range ?? this.page.framePlace;
    }

    /** @param {Interval} range */
    selectRange(range) {
        this.page.selectRange(range);
    }

    home() {
        const { framePlace } = this.page;
        return framePlace && withMargin(framePlace, framePlace.tracks[0]);
    }

    mark() {
        const [context, depth, from, to] = this.page.numbers("mark");
        if (to === undefined) return null;
        const place = { from: this.axis.fromRun(from), to: this.axis.fromRun(to) };
        const rows = this.lanes.find(({ lane }) => lane.context === context);
        if (rows?.open && depth > 0) return { ...place, row: rows.row + depth };
        return { ...place, row: rows?.row ?? 0, rows: rows?.rows ?? this.rows };
    }

    toggleAllLanes() {
        const contexts = this.lanes.map(({ lane }) => lane.context);
        const opens = this.lanes.some(({ open }) => !open);
        this.page.adjust(laneChanges(this.page, contexts, opens));
    }

    /** @param {Sight} sight */
    picture(sight) {
        /** @type {Picture<TimelineBox>} */
        const picture = { boxes: [], veils: [] };
        for (const rows of this.lanes) {
            if (rows.row > sight.lastRow || rows.row + rows.rows <= sight.firstRow) continue;
            const pieces = piecesOf(rows.lane, sight);
            if (rows.row >= sight.firstRow) this.#addBand(picture, rows, pieces, sight.cell);
            if (rows.open) this.#addCalls(picture, rows, pieces, sight);
        }
        return picture;
    }

    /**
     * The band is darker where the context has more of the core.
     * @param {Picture<TimelineBox>} picture
     * @param {LaneRows} rows
     * @param {import("./sweep.js").Piece[]} pieces
     * @param {number} cell
     */
    #addBand({ boxes }, { lane, row, open }, pieces, cell) {
        const { palette, litNodes, data } = this.page;
        const { page, band, quiet, accent } = palette.packed;
        const node = data.contexts.root[lane.context];
        const name = this.lanes.length === 1 ? this.page.tree.label(node) : "";
        /** @type {TimelineBox | undefined} */
        let box;
        for (const { from, to, first, end, sample } of pieces) {
            const idle = lane.idleBefore[end] - lane.idleBefore[first];
            const busy = lane.before[end] - lane.before[first] - idle;
            const level = Math.ceil((BAND_LEVELS * busy) / Math.max(to - from, cell / 2));
            let colour = blend(page, band, 0.5 + Math.min(level / BAND_LEVELS, 1) / 2);
            if (busy === 0 || name) colour = quiet;
            if (!open && litNodes[lane.node(sample)] >= 0) colour = accent;
            if (box?.colour === colour && from - box.to < cell / 2) {
                box.to = to;
                box.last = end - 1;
            } else {
                box = { row, from, to, fn: -1, name, colour, lane, node, first, last: end - 1 };
                boxes.push(box);
            }
        }
    }

    /**
     * A preempted call is drawn through, faded; idle is greyed.
     * @param {Picture<TimelineBox>} picture
     * @param {LaneRows} rows
     * @param {import("./sweep.js").Piece[]} pieces
     * @param {Sight} sight
     */
    #addCalls({ boxes, veils }, { lane, row: top, rows }, pieces, sight) {
        const { tree, palette, data } = this.page;
        const limits = {
            least: Math.max(sight.firstRow - top, 1),
            most: sight.lastRow - top,
            apart: CELLS_APART * sight.cell,
            longestPause: sight.cell / 2,
        };
        const firstBox = boxes.length;
        stackPieces(tree, lane, pieces, limits, (node, { from, to, sample }) => {
            const [row, fn] = [top + tree.depth[node], tree.fn[node]];
            const [name, colour] = [data.functions.label[fn], palette.functions[fn]];
            const box = {
                row,
                from,
                to,
                fn,
                name,
                colour,
                remark: "",
                lane,
                node,
                first: sample,
                last: sample,
            };
            boxes.push(box);
            return box;
        });
        shareLabels(boxes.slice(firstBox), sight.cell);
        const area = { row: top + 1, rows: rows - 1 };
        pieces.forEach(({ from, to, sample }, i) => {
            const resumed = pieces[i - 1]?.to;
            if (from - resumed > 2 * sight.cell) {
                const [left, right] = [resumed + sight.cell / 2, from - sight.cell / 2];
                veils.push({ ...area, from: left, to: right, colour: palette.packed.page });
            }
            if (lane.track.idle[lane.spans[sample]]) {
                veils.push({
                    ...area,
                    from,
                    to,
                    colour: palette.packed.quiet,
                    strength: IDLE_GREYNESS,
                });
            }
        });
    }

    /**
     * Each core's chains, whichever context they are in.
     * @param {number} cell
     * @param {number} mostRows
     */
    overview(cell, mostRows) {
        const { tree, palette, litNodes } = this.page;
        const deepest = this.lanes.reduce((depth, { lane }) => Math.max(depth, lane.depth), 1);
        const rows = Math.min(deepest + 1, Math.ceil(mostRows / this.tracks.length));
        /** @type {Box[]} */
        const boxes = [];
        const lit = new Uint8Array(Math.ceil(this.extent / cell) + 1);
        this.tracks.forEach((track, core) => {
            for (let i = 0; i * cell < track.extent; i++) {
                const span = Math.min(track.spanAt((i + scatter(i)) * cell), track.count - 1);
                let node = tree.cutAt(track.node[span], rows);
                for (; tree.depth[node] > 0; node = tree.parent[node]) {
                    const [row, fn] = [core * rows + tree.depth[node] - 1, tree.fn[node]];
                    const colour = track.idle[span] ? palette.packed.quiet : palette.functions[fn];
                    boxes.push({ row, from: i * cell, to: (i + 1) * cell, fn, name: "", colour });
                }
            }
            for (let span = 0; span < track.count; span++) {
                if (litNodes[track.node[span]] < 0) continue;
                lit.fill(1, track.starts[span] / cell, Math.ceil(track.starts[span + 1] / cell));
            }
        });
        /** @type {Interval[]} */
        const marks = [];
        lit.forEach((on, i) => {
            if (on && !lit[i - 1]) marks.push({ from: i * cell, to: lit.indexOf(0, i) * cell });
        });
        return { boxes, veils: [], marks, rows: rows * this.tracks.length };
    }

    /** @param {TimelineBox} box */
    inspect(box) {
        const { tree, data, scope, basis, hidesIdle } = this.page;
        const { lane, fn, node } = box;
        const { track } = lane;
        const sums = measureBox(tree, box);
        const own = new Basis(data.unit, { resolution: track.resolution });
        const bound = sums.cutBefore || sums.cutAfter ? "at least " : "";
        const rows = [["Total", bound + own.amount(sums.total)]];
        if (fn >= 0) rows.push(["Self", bound + own.amount(sums.self)]);
        if (sums.idle > 0) rows.push(["Idle", bound + own.amount(sums.idle)]);
        if (sums.others > 0) rows.push(["Other contexts", bound + own.amount(sums.others)]);
        if (!sums.cutBefore)
            rows.push(["Starts at", own.count(track.toRun(sums.from) - this.origin)]);
        if (fn >= 0) {
            const total = scope.functions.total[fn];
            rows.push([`In ${basis.of}`, `${basis.count(total)} (${percent(total, scope.sum)})`]);
        }
        const idle = hidesIdle && data.functions.totalIdle[fn] > 0 ? ", idle left out" : "";
        const tip = {
            title: fn >= 0 ? data.functions.name[fn] : tree.label(node),
            subtitle: fn >= 0 ? `in ${data.contexts.name[lane.context]}${idle}` : "",
            rows,
            note: boxNotes(box, sums, data.contexts.kind[lane.context] === "thread"),
        };
        return { tip, place: { from: sums.from, to: sums.to, row: box.row } };
    }

    /** Each unbroken stretch inside a found function, in the order of time. */
    matches() {
        const { tree, litNodes } = this.page;
        const within = this.range() ?? { from: this.axis.fromRun(this.origin), to: this.extent };
        /** @type {{rows: LaneRows, i: number, at: number}[]} */
        const starts = [];
        for (const rows of this.lanes) {
            const { lane } = rows;
            for (let i = 0, previous = -1; i < lane.count; i++) {
                if (lane.end(i) <= within.from || lane.start(i) >= within.to) continue;
                const node = litNodes[lane.node(i)];
                if (node >= 0 && (node !== previous || lane.shared[i] < tree.depth[node])) {
                    starts.push({ rows, i, at: lane.start(i) });
                }
                previous = node;
            }
        }
        starts.sort((a, b) => a.at - b.at);
        const place = (/** @type {number} */ index) => {
            const { rows, i } = starts[index];
            const { lane } = rows;
            const node = litNodes[lane.node(i)];
            const { from, to } = measureBox(tree, { lane, node, first: i, last: i });
            return { from, to, row: rows.row + (rows.open ? tree.depth[node] : 0) };
        };
        const isSampled = this.tracks.some((track) => track.resolution > 1);
        return { count: starts.length, noun: isSampled ? "sampled stretch" : "stretch", place };
    }
}
