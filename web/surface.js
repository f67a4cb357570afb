// A canvas that stays sharp at any size and pixel density, and draws at most once a frame.
import { make } from "./dom.js";

const ELLIPSIS = "…";
const FEWEST_CHARACTERS = 3;
const SHORTEST_HEAD = 6;

/** @typedef {{move?: (point: Point) => void, drop?: () => void, click?: () => void}} Drag */

export class Surface {
    #requested = false;
    /** @type {Map<string, number>} The width of each character met so far. */
    #widths = new Map();
    width = 0;
    height = 0;
    ratio = 1;

    /**
     * @param {string} className
     * @param {{get palette(): import("./palette.js").Palette}} page
     * @param {() => void} draw Works in CSS pixels, on a cleared canvas.
     */
    constructor(className, page, draw) {
        this.canvas = /** @type {HTMLCanvasElement} */ (make(`canvas.${className}`));
        this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
        this.page = page;
        this.draw = draw;
        new ResizeObserver(() => this.#paint()).observe(this.canvas);
        this.#followDensity();
    }

    #followDensity() {
        const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
        query.addEventListener("change", () => this.#followDensity(), { once: true });
        if (this.width > 0) this.request();
    }

    request() {
        if (this.#requested) return;
        this.#requested = true;
        requestAnimationFrame(() => {
            this.#requested = false;
            this.#paint();
        });
    }

    #paint() {
        const { canvas, pen } = this;
        const bounds = canvas.getBoundingClientRect();
        if (bounds.width < 1 || bounds.height < 1) return;
        this.ratio = devicePixelRatio;
        const width = Math.round(bounds.width * this.ratio);
        const height = Math.round(bounds.height * this.ratio);
        if (canvas.width !== width || canvas.height !== height) {
            Object.assign(canvas, { width, height });
        }
        this.width = width / this.ratio;
        this.height = height / this.ratio;
        pen.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
        pen.font = this.page.palette.font;
        pen.fontKerning = "none";
        pen.textBaseline = "middle";
        pen.imageSmoothingEnabled = false;
        this.rectangle(this.page.palette.css.page, 0, 0, this.width, this.height);
        this.draw();
    }

    /**
     * To the nearest edge between the screen's pixels.
     * @param {number} length
     */
    snap(length) {
        return Math.round(length * this.ratio) / this.ratio;
    }

    /**
     * At least one pixel of the screen each way.
     * @param {string} colour
     * @param {number} x
     * @param {number} y
     * @param {number} width
     * @param {number} height
     */
    rectangle(colour, x, y, width, height, opacity = 1) {
        const [left, top] = [this.snap(x), this.snap(y)];
        const across = Math.max(this.snap(x + width) - left, 1 / this.ratio);
        const down = Math.max(this.snap(y + height) - top, 1 / this.ratio);
        this.pen.fillStyle = colour;
        this.pen.globalAlpha = opacity;
        this.pen.fillRect(left, top, across, down);
        this.pen.globalAlpha = 1;
    }

    /** @param {string} character */
    #widthOf(character) {
        let width = this.#widths.get(character);
        if (width === undefined) {
            width = this.pen.measureText(character).width;
            this.#widths.set(character, width);
        }
        return width;
    }

    /**
     * The text's width. Measuring stops once that is past `limit`.
     * @param {string} text
     */
    measure(text, limit = Infinity) {
        let width = 0;
        for (const character of text) {
            width += this.#widthOf(character);
            if (width > limit) break;
        }
        return width;
    }

    /**
     * Takes out the middle, since names often share a prefix and differ at the end.
     * @param {string} text
     * @param {number} room
     */
    #shorten(text, room) {
        const characters = [...text];
        let [head, tail] = ["", ""];
        let left = room - this.#widthOf(ELLIPSIS);
        for (let kept = 0; ; kept++) {
            const fromEnd = kept >= SHORTEST_HEAD && tail.length < head.length;
            const character = (fromEnd ? characters.pop() : characters.shift()) ?? "";
            left -= this.#widthOf(character);
            if (left < 0 || !character)
                return kept < FEWEST_CHARACTERS ? "" : head + ELLIPSIS + tail;
            if (fromEnd) tail = character + tail;
            else head += character;
        }
    }

    /**
     * Draws as much of the text as fits, with an ellipsis for the rest.
     * @param {string} colour
     * @param {string} text
     * @param {number} x
     * @param {number} y Of the text's middle.
     * @param {number} room
     */
    label(colour, text, x, y, room = Infinity) {
        const fitted = this.measure(text, room) > room ? this.#shorten(text, room) : text;
        this.pen.fillStyle = colour;
        if (fitted) this.pen.fillText(fitted, x, this.snap(y));
    }

    /**
     * @param {MouseEvent} event
     * @returns {Point}
     */
    point(event) {
        const { left, top } = this.canvas.getBoundingClientRect();
        return { x: event.clientX - left, y: event.clientY - top };
    }

    /**
     * Follows one pointer from press to release. Two fingers end the drag and pinch instead.
     * @param {(start: Point, event: PointerEvent) => Drag} begin
     * @param {(before: Point[], after: Point[]) => void} [pinch]
     */
    onDrag(begin, pinch) {
        /** @type {Map<number, Point>} */
        const pointers = new Map();
        /** @type {{drag: Drag, start: Point, moved: boolean} | null} */
        let current = null;
        this.canvas.onpointerdown = (event) => {
            if (event.button !== 0) return;
            this.canvas.setPointerCapture(event.pointerId);
            const start = this.point(event);
            pointers.set(event.pointerId, start);
            current =
                pointers.size === 1 ? { drag: begin(start, event), start, moved: false } : null;
        };
        this.canvas.addEventListener("pointermove", (event) => {
            if (!pointers.has(event.pointerId)) return;
            const before = [...pointers.values()];
            const point = this.point(event);
            pointers.set(event.pointerId, point);
            if (pointers.size === 2) pinch?.(before, [...pointers.values()]);
            if (!current) return;
            current.moved ||= Math.hypot(point.x - current.start.x, point.y - current.start.y) > 3;
            if (current.moved) current.drag.move?.(point);
        });
        this.canvas.onpointerup = this.canvas.onpointercancel = (event) => {
            pointers.delete(event.pointerId);
            if (current?.moved) current.drag.drop?.();
            else if (event.type === "pointerup") current?.drag.click?.();
            current = null;
        };
    }
}
