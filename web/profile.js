// Puts together the page of one profile.
import { chainLinks, foldedList } from "./cells.js";
import { Chart } from "./chart.js";
import { contextsView } from "./contexts_view.js";
import { fill, make, part } from "./dom.js";
import { profileFlame } from "./flame.js";
import { amount, counted, grouped, percent } from "./format.js";
import { FrameStrip } from "./frame_strip.js";
import { functionsView, profileListing } from "./functions_view.js";
import { otherMatches } from "./other_matches.js";
import { profilePanel } from "./panel.js";
import { ProfilePage } from "./profile_page.js";
import { messageView, Shell } from "./shell.js";
import { sourceView } from "./source_view.js";
import { TimelineScene } from "./timeline.js";

/** The gravest come first, and the rest start folded. */
const OPEN_CAVEATS = 2;

/** @param {ProfileData} data */
function profileFacts({ total, idle, unit, sampled, cores, stop }) {
    const share = (/** @type {string} */ name, /** @type {number} */ figure) =>
        make("span", [
            make("span.quiet", `${name} `),
            `${grouped(figure)} (${percent(figure, total)})`,
        ]);
    const loads = cores
        .filter((core) => core.ticks > core.busy)
        .map((core) => {
            const name = make("span.quiet", `${cores.length > 1 ? core.name : ""} load `);
            return make("span", [
                name,
                `${percent(core.busy, core.ticks)} of ${counted(core.ticks, "tick")}`,
            ]);
        });
    const stopKind = stop.bad ? "span.bad" : stop.early ? "span.warning" : "span";
    return [
        make("strong", amount(total, unit) + (sampled ? " of host wall time" : "")),
        idle > 0 && share("busy", total - idle),
        idle > 0 && share("idle", idle),
        ...loads,
        make(stopKind, [make("span.quiet", "stopped: "), stop.words]),
    ];
}

/** @param {ProfilePage} page */
function profileNotices(page) {
    const { stop, caveats } = page.data;
    return [
        stop.bad && stop.node >= 0 && make("p.alarm", ["Stopped in ", chainLinks(page, stop.node)]),
        ...foldedList(caveats, (caveat) => make("p.warning", caveat), OPEN_CAVEATS),
    ];
}

/**
 * @param {ProfilePage} page
 * @returns {View[]}
 */
function profileViews(page) {
    const { data } = page;
    if (data.total === 0)
        return [messageView("This profile is empty: nothing ran while the profiler was counting.")];
    const timeline = () =>
        page.cached(
            "timeline",
            [page.tracks, page.get("open"), page.get("folded")],
            () => new TimelineScene(page),
        );
    const flame = (/** @type {string} */ key, /** @type {string} */ title) =>
        new Chart(page, key, title, () =>
            page.cached(key, [page.scope], () => profileFlame(page, key === "bottomup")),
        );
    return [
        ...(page.hasTimeline ? [new Chart(page, "timeline", "Timeline", timeline)] : []),
        flame("flame", "Flame graph"),
        flame("bottomup", "Bottom-up"),
        functionsView(page, () => profileListing(page)),
        contextsView(page),
        ...(data.sites.fn.length > 0 ? [sourceView(page)] : []),
    ];
}

/**
 * The switch for idle, and the open frame or range with a way out of it.
 * @param {ProfilePage} page
 */
function addScopeControls(page) {
    const idle = make("button.chip", "Hide idle", {
        onclick: () => page.set(page.idleChanges),
        title: "Key i",
    });
    const narrowed = make("button.chip", [], {
        onclick: () => page.widen(),
        title: "Close (Esc)",
        ariaPressed: "true",
    });
    fill(part("controls"), [narrowed, page.data.idle > 0 && idle]);
    page.listen(() => {
        const { scope, frame, range, basis } = page;
        idle.ariaPressed = String(page.hidesIdle);
        narrowed.hidden = !range && !frame;
        const what = range ? `Range of ${basis.amount(scope.sum)}` : `Frame ${frame?.number}`;
        narrowed.textContent = `${what} ×`;
    });
}

/** @param {ProfileData} data */
export function showProfile(data) {
    const page = new ProfilePage(data);
    addScopeControls(page);
    if (data.frames) new FrameStrip(page, data.frames);
    new Shell(page, {
        title: data.title,
        facts: profileFacts(data),
        notices: profileNotices(page),
        views: profileViews(page),
        panel: () => profilePanel(page),
        shareOf(found) {
            const { total, sum } = page.scope;
            return page.basis.share(
                page.tree.outermost(found).reduce((all, node) => all + total[node], 0),
                sum,
            );
        },
        otherMatches: (finds) => otherMatches(page, finds),
        has: {
            timeline: page.hasTimeline,
            idle: data.idle > 0,
            frames: page.openable.all.length > 0,
            late: page.openable.late.length > 0,
        },
        keys: {
            i: () => data.idle > 0 && page.set(page.idleChanges),
            "[": () => page.stepFrame(-1, "all"),
            "]": () => page.stepFrame(1, "all"),
            L: () => page.stepFrame(-1, "late"),
            l: () => page.stepFrame(1, "late"),
            Escape: () => page.widen(),
        },
    });
}
