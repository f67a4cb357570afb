// The state of a profile's page: whether idle is hidden, and which frame or range is open.
import { Page } from "./page.js";
import { flightScope, rangeScope, wholeScope } from "./scope.js";
import { Track } from "./track.js";

/** The flame graphs' zoom means nothing once their weights change. */
const WEIGHTS_CHANGED = { flame: "", bottomup: "" };

/**
 * A zoom that shows an interval with some room around it.
 * @param {Interval} interval
 */
function withMargin({ from, to }) {
    const margin = Math.ceil(Math.max((to - from) / 4, 20));
    return [from - margin, to + margin, 0];
}

/** @extends {Page<ProfileData>} */
export class ProfilePage extends Page {
    /**
     * @override
     * @param {number} fn
     */
    path(fn) {
        return this.data.files.path[this.data.functions.file[fn]] ?? "";
    }

    /** Idle starts hidden where it would otherwise take up most of every view. */
    get hidesIdle() {
        const { idle, total } = this.data;
        const choice = this.get("idle");
        return idle > 0 && (choice ? choice === "hide" : 2 * idle > total && idle < total);
    }

    toggleIdle() {
        const [from, to, top] = this.numbers("timeline");
        const shown = to > from ? [from, to].map((at) => this.axis.toRun(at)) : [];
        this.remember({ idle: this.hidesIdle ? "show" : "hide", ...WEIGHTS_CHANGED });
        const zoom = shown.map((at) => this.axis.fromRun(at));
        this.set({ timeline: zoom[1] > zoom[0] ? [...zoom, top ?? 0] : "" });
    }

    get hasTimeline() {
        return this.data.cores.some((core) => core.timeline.node.length > 0);
    }

    /**
     * Whether a frame, a worst call or a masked stretch can be found in the timeline. Their places
     * count the whole run's instructions, and a filter closes the timeline up.
     */
    get canPlace() {
        return this.hasTimeline && !this.data.filtered && this.data.unit === "instructions";
    }

    /** The open frame's flight record, if it has one. */
    get flight() {
        const [number] = this.numbers("frame");
        return this.data.frames?.flights.find((flight) => flight.number === number);
    }

    /** @returns {FrameFigures | undefined} */
    get frame() {
        const { frames } = this.data;
        if (!frames || this.flight) return this.flight;
        const [number] = this.numbers("frame");
        const i = number - frames.firstNumber;
        const { start, instructions, ticks } = frames.listed;
        if (start[i] === undefined) return undefined;
        return { number, start: start[i], instructions: instructions[i], ticks: ticks[i] };
    }

    /** @param {number} number */
    openFrame(number) {
        this.remember({ frame: [number], range: "", ...WEIGHTS_CHANGED });
        const { range } = this;
        this.set({ timeline: range ? withMargin(range) : "" });
    }

    /** @param {number} step 1 for the next frame, or -1. With none open, the first or the last. */
    stepFrame(step) {
        const { frames } = this.data;
        const listed = frames?.listed.ticks.length;
        if (!frames || !listed) return;
        const now = this.frame ? this.frame.number - frames.firstNumber : Math.min(-step, 0);
        this.openFrame(frames.firstNumber + ((now + step + listed) % listed));
    }

    closeFrame() {
        this.set({ frame: "", range: "", timeline: "", ...WEIGHTS_CHANGED });
    }

    /** The timeline of each core, or the one of the open flight record. */
    get tracks() {
        const { flight, hidesIdle } = this;
        const timelines = flight ? [flight.timeline] : this.data.cores.map((core) => core.timeline);
        return this.cached(flight ? "flightTracks" : "tracks", [flight, hidesIdle], () =>
            timelines.map((timeline) => new Track(timeline, hidesIdle, this.tree)),
        );
    }

    /** The track that turns the chart's positions into the run's: the longest. */
    get axis() {
        return this.tracks.reduce((best, track) => (track.extent > best.extent ? track : best));
    }

    /** Where the timeline's ruler reads 0: a recorded frame counts from its own start. */
    get origin() {
        return this.flight ? this.axis.fromRun(this.flight.leadIn) : 0;
    }

    /** The dragged range, or else a frame without a flight record, with the tracks it covers. */
    get range() {
        const [from, to] = this.numbers("range");
        const { frame, data } = this;
        if (to > from && this.hasTimeline) {
            return {
                from: this.axis.fromRun(from),
                to: this.axis.fromRun(to),
                tracks: this.tracks,
            };
        }
        if (!frame || !data.frames || this.flight || !this.canPlace) return null;
        const track = this.tracks[data.frames.core];
        const end = frame.start + frame.instructions;
        return { from: track.fromRun(frame.start), to: track.fromRun(end), tracks: [track] };
    }

    /** @param {Interval} range On the chart's axis. */
    selectRange({ from, to }) {
        const range = to > from ? [from, to].map((at) => this.axis.toRun(at)) : [];
        this.set({ range, frame: this.flight ? this.get("frame") : "", ...WEIGHTS_CHANGED });
    }

    /** Steps back from a range to its frame, and from a frame to the whole run. */
    widen() {
        if (this.get("range")) this.set({ range: "", ...WEIGHTS_CHANGED });
        else if (this.frame) this.closeFrame();
    }

    get scopeName() {
        if (this.scope.whole) return "run";
        return this.get("range") ? "range" : "frame";
    }

    /** @returns {Scope} */
    get scope() {
        const { data, tree, hidesIdle } = this;
        return this.cached("scope", [hidesIdle, this.get("frame"), this.get("range")], () => {
            const { range, flight } = this;
            if (range) return rangeScope(range.tracks, range, tree);
            return flight
                ? flightScope(flight, tree, hidesIdle)
                : wholeScope(data, tree, hidesIdle);
        });
    }

    /**
     * Zooms the whole run's timeline to an interval of one core's instructions.
     * @param {number} core
     * @param {number} from
     * @param {number} to
     */
    showMoment(core, from, to) {
        this.remember({ view: "timeline", frame: "", range: "", ...WEIGHTS_CHANGED });
        const track = this.tracks[core];
        this.set({ timeline: withMargin({ from: track.fromRun(from), to: track.fromRun(to) }) });
    }
}
