// Finds a worst call or a masked stretch in the timeline, and takes the reader there.
import { bisect } from "./arrays.js";
import { arrangeLanes, laneChanges } from "./lanes.js";
import { withMargin } from "./profile_page.js";
import { measureBox } from "./sweep.js";

/** So many of a marked call's callers are in sight above it. */
const ROWS_ABOVE_MARK = 5;

/** @typedef {import("./profile_page.js").ProfilePage} MomentPage */

/**
 * A place on a track's axis. A context of -1 is not known, and a depth of 0 is the whole lane.
 * @typedef {Interval & {context: number, depth: number}} Moment
 */

/**
 * Opens the timeline that shows an interval of a core best: a recorded frame, if the whole run's is
 * sampled and one holds it. Gives the track, and the interval by that track's own positions.
 * @param {MomentPage} page
 * @param {number} core
 * @param {Interval} interval
 * @param {boolean} hasIdle
 */
function openTrackOf(page, core, { from, to }, hasIdle) {
    const { frames, cores } = page.data;
    const isFiner = frames?.core === core && cores[core].timeline.resolution > 1;
    const flight = frames?.flights.find(
        ({ start, instructions }) => isFiner && start <= from && to <= start + instructions,
    );
    page.address.step();
    page.address.amend({
        ...page.frameChanges(flight?.number),
        ...(hasIdle && page.hidesIdle ? page.idleChanges : {}),
        view: "timeline",
    });
    const track = page.tracks[flight ? 0 : core];
    const start = flight ? flight.start - flight.leadIn : 0;
    return { track, place: { from: track.fromRun(from - start), to: track.fromRun(to - start) } };
}

/**
 * @param {MomentPage} page
 * @param {import("./track.js").Track} track
 * @param {Moment} moment
 */
function goToMoment(page, track, { context, depth, ...place }) {
    if (context >= 0) page.address.amend(laneChanges(page, [context], true));
    const row = arrangeLanes(page).find(({ lane }) => lane.context === context)?.row ?? 0;
    const top = row + Math.max(depth - ROWS_ABOVE_MARK, 0);
    page.adjust({
        mark: [context, depth, ...page.inRun(place)],
        [page.zoomKey("timeline")]: [...page.inRun(withMargin(place, track)), top],
    });
}

/**
 * How much a lane ran before a place on the axis.
 * @param {import("./track.js").Lane} lane
 * @param {number} at
 */
function ranBefore(lane, at) {
    const i = bisect(0, lane.count, (span) => lane.end(span) > at);
    return lane.before[i] + (i < lane.count ? Math.max(at - lane.start(i), 0) : 0);
}

/**
 * The call of a function that has about this cost, and ends about here. Distance is by what its own
 * context ran, since the samples may lack a last few instructions that followed a long pause.
 * @param {import("./tree.js").CallTree} tree
 * @param {import("./track.js").Track} track
 * @param {{fn: number, end: number, cost: number}} call
 */
function findCall(tree, track, { fn, end, cost }) {
    const slack = track.resolution > 1 ? 2 * track.resolution : 0;
    /** @type {Moment | undefined} */
    let found;
    // Samples cannot tell so short a call from its neighbours.
    if (cost <= 2 * slack) return found;
    let least = slack + cost / 2;
    for (const lane of track.lanes) {
        const ran = ranBefore(lane, end);
        let i = bisect(0, lane.count, (span) => lane.before[span + 1] >= ran - slack);
        for (; i < lane.count && lane.before[i] < ran + slack; i++) {
            for (const node of tree.chain(lane.node(i)).filter((step) => tree.fn[step] === fn)) {
                const { from, to, total } = measureBox(tree, { lane, node, first: i, last: i });
                const early = Math.abs(ranBefore(lane, to) - ran);
                // Of calls that fit equally well, the nearest.
                const miss = Math.abs(total - cost) + early + Math.abs(to - end) / track.extent;
                if (early > slack || miss >= least) continue;
                least = miss;
                found = { context: lane.context, depth: tree.depth[node], from, to };
            }
        }
    }
    return found;
}

/**
 * A way to show a function's worst call, or null if the profile does not tell where it is.
 * @param {MomentPage} page
 * @param {number} fn
 */
export function worstCallShower(page, fn) {
    const { tree, data } = page;
    const { most, mostAt, totalIdle } = data.functions;
    const contexts = [...new Set(tree.context.filter((_, node) => tree.fn[node] === fn))];
    const cores = [...new Set(contexts.map((context) => data.contexts.core[context]))];
    if (!page.canPlace || cores.length !== 1) return null;
    return () => {
        const interval = { from: mostAt[fn] - most[fn], to: mostAt[fn] };
        const { track, place } = openTrackOf(page, cores[0], interval, totalIdle[fn] > 0);
        const unseen = { ...place, context: contexts.length === 1 ? contexts[0] : -1, depth: 0 };
        goToMoment(
            page,
            track,
            findCall(tree, track, { fn, end: place.to, cost: most[fn] }) ?? unseen,
        );
    };
}

/**
 * @param {MomentPage} page
 * @param {number} stretch
 */
export function showMasked(page, stretch) {
    const { masked, contexts } = page.data;
    const context = page.tree.context[masked.node[stretch]];
    const from = masked.start[stretch];
    const interval = { from, to: from + masked.instructions[stretch] };
    const { track, place } = openTrackOf(page, contexts.core[context], interval, false);
    goToMoment(page, track, { ...place, context, depth: 0 });
}
