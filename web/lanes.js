// The order of the timeline's lanes, and which of them are open.

/** With more lanes than this, only the few busiest start open. */
const MOST_OPEN_LANES = 12;
const OPEN_AMONG_MANY = 3;

/** A lane with less of the busy instructions than this is mostly blank, and starts folded. */
const LEAST_OPEN_SHARE = 0.02;

/** @typedef {import("./track.js").Lane} ArrangedLane */
/** @typedef {Heading & {lane: ArrangedLane}} LaneRows */

/**
 * The lanes that are open until the reader says otherwise.
 * @param {import("./profile_page.js").ProfilePage} page
 */
function usuallyOpen({ data, tracks }) {
    const lanes = tracks.flatMap((track) => track.lanes).sort((a, b) => b.busy - a.busy);
    const busy = lanes.reduce((sum, lane) => sum + lane.busy, 0);
    const isBusy = (/** @type {ArrangedLane} */ lane, /** @type {number} */ rank) =>
        lanes.length > MOST_OPEN_LANES
            ? rank < OPEN_AMONG_MANY
            : lane.busy >= LEAST_OPEN_SHARE * busy;
    const runsFrames = (/** @type {ArrangedLane} */ lane) =>
        data.frames?.flights.some((flight) => flight.context === lane.context);
    return new Set([...lanes.filter(isBusy), ...lanes.filter(runsFrames)]);
}

/**
 * The changes that open or fold some contexts' lanes, in every frame and in the whole run.
 * @param {import("./page.js").Page} page
 * @param {number[]} contexts
 * @param {boolean} open
 */
export function laneChanges(page, contexts, open) {
    const list = (/** @type {string} */ key, /** @type {boolean} */ joins) => [
        ...page.numbers(key).filter((context) => !contexts.includes(context)),
        ...(joins ? contexts : []),
    ];
    return { open: list("open", open), folded: list("folded", !open) };
}

/**
 * The busy lanes come first. They are ranked by the whole run, so that they keep their order from
 * frame to frame.
 * @param {import("./profile_page.js").ProfilePage} page
 * @returns {LaneRows[]}
 */
export function arrangeLanes(page) {
    const { name, root } = page.data.contexts;
    const { total } = page.busyInRun;
    const usual = usuallyOpen(page);
    const lanes = page.tracks.flatMap((track) =>
        track.lanes.toSorted(
            (a, b) =>
                Number(usual.has(b)) - Number(usual.has(a)) ||
                total[root[b.context]] - total[root[a.context]],
        ),
    );
    const [opened, folded] = ["open", "folded"].map((key) => new Set(page.numbers(key)));
    let nextRow = 0;
    return lanes.map((lane) => {
        const { context } = lane;
        const open =
            lanes.length === 1 || opened.has(context) || (usual.has(lane) && !folded.has(context));
        const rows = open ? lane.depth + 1 : 1;
        nextRow += rows;
        return {
            lane,
            open,
            rows,
            row: nextRow - rows,
            name: name[context],
            figure: () => page.basis.share(page.scope.total[root[context]], page.scope.sum),
            toggle: () => page.adjust(laneChanges(page, [context], !open)),
        };
    });
}
