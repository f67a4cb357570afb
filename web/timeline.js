// The timeline's scene: a lane for each context, all on one axis. A lane's first row shows when
// the context ran, and the rows below show its calls.
import { scatter } from "./arrays.js";
import { amount, counted, grouped, percent } from "./format.js";
import { blend } from "./palette.js";
import { measureBox, piecesOf, stackPieces } from "./sweep.js";

/** With more lanes than this, only the few busiest start open. */
const MOST_OPEN_LANES = 12;
const OPEN_AMONG_MANY = 3;
const BAND_LEVELS = 4;
const IDLE_GREYNESS = 0.94;

/** A call at least this many cells wide gets a box of its own. */
const CELLS_APART = 6;

/** And one at least this wide, a label of its own. */
const CELLS_LABELLED = 64;

/** @typedef {import("./sweep.js").LaneBox} TimelineBox */
/** @typedef {Heading & {lane: import("./track.js").Lane}} LaneRows */

/** @param {import("./profile_page.js").ProfilePage} page */
function arrangeLanes(page) {
    const { contexts } = page.data;
    // Handlers and the host are shallow. On top, they are not pushed out of sight by a deep thread.
    const rank = (/** @type {number} */ context) =>
        Number(!["exception", "host"].includes(contexts.kind[context]));
    const lanes = page.tracks.flatMap((track) =>
        track.lanes.toSorted((a, b) => rank(a.context) - rank(b.context)),
    );
    const busy = (/** @type {LaneRows["lane"]} */ lane) =>
        lane.before[lane.count] - lane.idleBefore[lane.count];
    const busiest = lanes.toSorted((a, b) => busy(b) - busy(a)).slice(0, OPEN_AMONG_MANY);
    const toggled = page.numbers("lanes");
    let nextRow = 0;
    return lanes.map((lane) => {
        const others = toggled.filter((context) => context !== lane.context);
        const flipped = others.length < toggled.length;
        const usual = lanes.length <= MOST_OPEN_LANES || busiest.includes(lane);
        const open = lanes.length === 1 || usual !== flipped;
        const rows = open ? lane.depth + 1 : 1;
        nextRow += rows;
        return {
            lane,
            open,
            rows,
            row: nextRow - rows,
            name: contexts.name[lane.context],
            figure: () => percent(page.scope.total[contexts.root[lane.context]], page.scope.sum),
            toggle: () => page.set({ lanes: flipped ? others : [...others, lane.context] }),
        };
    });
}

/** @param {import("./profile_page.js").ProfilePage} page */
function timelineCaption(page) {
    const { unit } = page.data;
    const resolution = Math.max(...page.tracks.map((track) => track.resolution));
    return [
        resolution > 1
            ? `Decimated: one sample for each ${amount(resolution, unit)}.`
            : unit === "instructions" && "Full resolution: every change of call chain.",
        unit === "microseconds" && "The axis is the host's wall time, sampled.",
        page.flight && "The axis counts from the frame's start.",
        page.hidesIdle && "Idle is cut out of the axis.",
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

/** @implements {Scene<TimelineBox>} */
export class TimelineScene {
    /** @param {import("./profile_page.js").ProfilePage} page */
    constructor(page) {
        this.page = page;
        this.tracks = page.tracks;
        this.lanes = arrangeLanes(page);
        this.headings = this.lanes.length > 1 ? this.lanes : [];
        this.extent = page.axis.extent;
        this.origin = page.origin;
        this.rows = this.lanes.reduce((rows, lane) => rows + lane.rows, 0);
        this.caption = timelineCaption(page);
    }

    range() {
        return this.page.range;
    }

    /** @param {Interval} range */
    selectRange(range) {
        this.page.selectRange(range);
    }

    /**
     * A thread goes on where it left off, but each run of a handler is a new one.
     * @param {LaneRows["lane"]} lane
     */
    #resumes(lane) {
        return this.page.data.contexts.kind[lane.context] !== "exception";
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
        const { page } = this.page.palette.packed;
        picture.veils.push({ from: 0, to: this.origin, row: 0, rows: this.rows, colour: page });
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
            longestPause: this.#resumes(lane) ? Infinity : sight.cell / 2,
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
        const { tree, data, scope } = this.page;
        const { lane, fn, node } = box;
        const sums = measureBox(tree, box, fn >= 0 && this.#resumes(lane));
        const about = lane.track.resolution > 1 ? "≈ " : "";
        const figure = (/** @type {number} */ weight) => about + amount(weight, data.unit);
        const rows = [["Total", figure(sums.total)]];
        if (fn >= 0) rows.push(["Self", figure(sums.self)]);
        if (sums.idle > 0) rows.push(["Idle", figure(sums.idle)]);
        if (sums.others > 0) rows.push(["Other contexts", figure(sums.others)]);
        rows.push(["Starts at", about + grouped(sums.from - this.origin)]);
        const [total, where] = [scope.functions.total[fn], this.page.scopeName];
        if (fn >= 0) {
            rows.push([`In the ${where}`, `${grouped(total)} (${percent(total, scope.sum)})`]);
        }
        const merged = `${counted(sums.stretches, "stretch")}, too close together to draw apart.`;
        const tip = {
            title: fn >= 0 ? data.functions.name[fn] : tree.label(node),
            subtitle: fn >= 0 ? `in ${data.contexts.name[lane.context]}` : "",
            rows,
            note: sums.stretches > 1 ? merged : "",
        };
        return { tip, place: { from: sums.from, to: sums.to, row: box.row } };
    }

    /** Each unbroken stretch inside a found function, in the order of time. */
    matches() {
        const { tree, litNodes } = this.page;
        const within = this.range() ?? { from: this.origin, to: this.extent };
        /** @type {{rows: LaneRows, i: number, at: number}[]} */
        const starts = [];
        for (const rows of this.lanes) {
            const { lane } = rows;
            const resumes = this.#resumes(lane);
            for (let i = 0, previous = -1; i < lane.count; i++) {
                if (lane.end(i) <= within.from || lane.start(i) >= within.to) continue;
                const node = litNodes[lane.node(i)];
                if (node >= 0 && (node !== previous || (!resumes && lane.pauseBefore(i) > 0))) {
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
            const { from, to } = measureBox(
                tree,
                { lane, node, first: i, last: i },
                this.#resumes(lane),
            );
            return { from, to, row: rows.row + (rows.open ? tree.depth[node] : 0) };
        };
        return { count: starts.length, noun: "stretch", place };
    }
}
