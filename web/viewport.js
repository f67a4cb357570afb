// Which part of a scene a chart shows. It is kept in the page's state as "from_to_top", by the
// positions of the run.
import { clamp } from "./arrays.js";

const NARROWEST = 8;
const GLIDE_MS = 180;

/** @type {Axis} One with nothing cut out. */
export const PLAIN_AXIS = { toRun: (at) => at, fromRun: (at) => at };

/** @typedef {Interval & {top: number}} Zoom `top` is in rows. */

export class Viewport {
    extent = 1;
    /** How many rows do not fit. */
    hiddenRows = 0;
    /** @type {Zoom} */
    zoom = { from: 0, to: 1, top: 0 };
    /** What is shown while the state has no zoom. */
    #home = this.zoom;
    #axis = PLAIN_AXIS;
    /** @type {{start: Zoom, began: number} | null} */
    #glide = null;

    /**
     * @param {import("./page.js").Page} page
     * @param {string} key
     * @param {() => void} changed
     */
    constructor(page, key, changed) {
        this.page = page;
        this.key = key;
        this.changed = changed;
    }

    get width() {
        return this.zoom.to - this.zoom.from;
    }

    /** @param {Scene} scene */
    restore(scene) {
        const [from, to, top = 0] = this.page.numbers(this.page.zoomKey(this.key));
        this.extent = Math.max(scene.extent, 1);
        this.#axis = scene.axis;
        this.#home = this.#limit({ ...(scene.home?.() ?? { from: 0, to: this.extent }), top: 0 });
        const kept = { from: scene.axis.fromRun(from), to: scene.axis.fromRun(to) };
        this.zoom = this.#limit({ ...(kept.to > kept.from ? kept : this.#home), top });
    }

    /** @param {Zoom} zoom */
    #limit({ from, to, top }) {
        const width = Math.min(Math.max(to - from, NARROWEST), this.extent);
        const left = clamp((from + to - width) / 2, 0, this.extent - width);
        return { from: left, to: left + width, top: Math.max(top, 0) };
    }

    /** @param {Partial<Zoom>} changes */
    move(changes, glide = false) {
        const calm = glide && matchMedia("(prefers-reduced-motion: reduce)").matches;
        this.#glide = glide && !calm ? { start: this.shown(), began: performance.now() } : null;
        this.zoom = this.#limit({ ...this.zoom, ...changes });
        this.zoom.top = Math.min(this.zoom.top, this.hiddenRows);
        const { from, to, top } = this.zoom;
        const isHome = from === this.#home.from && to === this.#home.to && top === 0;
        const kept = [this.#axis.toRun(from), this.#axis.toRun(to, true), top];
        const rounded = kept.map((number) => Number(number.toFixed(2)));
        this.page.address.amend({ [this.page.zoomKey(this.key)]: isHome ? [] : rounded });
        this.changed();
    }

    /**
     * @param {number} fraction Of the width shown.
     * @param {number} rows
     */
    pan(fraction, rows, glide = false) {
        const { from, to, top } = this.zoom;
        const shift = fraction * this.width;
        const next = Math.min(top, this.hiddenRows) + rows;
        this.move({ from: from + shift, to: to + shift, top: next }, glide);
    }

    /**
     * @param {number} factor Below 1 to zoom in.
     * @param {number} fraction The place across the chart that stays still.
     */
    scale(factor, fraction, glide = false) {
        const width = Math.min(Math.max(this.width * factor, NARROWEST), this.extent);
        const from = this.zoom.from + (this.width - width) * fraction;
        this.move({ from, to: from + width }, glide);
    }

    /**
     * A move that Back undoes.
     * @param {Partial<Zoom>} changes
     */
    leap(changes) {
        this.page.address.step();
        this.move(changes, true);
    }

    reset() {
        this.leap({ from: 0, to: this.extent, top: 0 });
    }

    /**
     * What to draw now, which trails `zoom` during a glide.
     * @returns {Zoom}
     */
    shown() {
        const goal = { ...this.zoom, top: Math.min(this.zoom.top, this.hiddenRows) };
        const progress = this.#glide ? (performance.now() - this.#glide.began) / GLIDE_MS : 1;
        if (!this.#glide || progress >= 1) return goal;
        const { start } = this.#glide;
        const eased = 1 - (1 - progress) ** 3;
        // The width changes by the same factor in each step, so that a deep zoom looks even.
        const ratio = this.width / (start.to - start.from);
        const along = Math.abs(ratio - 1) < 0.01 ? eased : (ratio ** eased - 1) / (ratio - 1);
        this.changed();
        return {
            from: start.from + (goal.from - start.from) * along,
            to: start.to + (goal.to - start.to) * along,
            top: start.top + (goal.top - start.top) * eased,
        };
    }
}
