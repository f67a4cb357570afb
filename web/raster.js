// Draws rows of boxes. Each row is written as one line of pixels and then stretched, which costs
// far less than tens of thousands of rectangles.
import { blend } from "./palette.js";

const VEIL_STRENGTH = 0.72;
/** A selected box has an inverted label, which has to stay readable. */
const SELECTED_VEIL_STRENGTH = 0.35;

/** Narrower boxes, in CSS pixels, keep their last pixel and so do not vanish into their gaps. */
const LEAST_WIDTH_WITH_GAP = 4;

export class Raster {
    #canvas = new OffscreenCanvas(1, 1);
    #pen = /** @type {OffscreenCanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    #image = new ImageData(1, 1);

    /** @param {import("./page.js").Page} page */
    constructor(page) {
        this.page = page;
    }

    /**
     * A search gives one colour to what it finds, and greys the rest.
     * @param {Picture} picture
     * @param {Omit<Sight, "cell">} sight
     * @param {number} width In the screen's pixels.
     * @param {number} gap After each box, in the screen's pixels. No box is narrower.
     */
    render({ boxes, veils }, { from, to, firstRow, lastRow }, width, gap) {
        const { found, palette } = this.page;
        const { page: background, text: selection, quiet, match } = palette.packed;
        const dim = blend(quiet, background, 0.3);
        const pixels = this.#resize(width, lastRow - firstRow + 1).fill(background);
        const least = Math.min(Math.max(gap, 1), width);
        const scale = width / (to - from);
        const column = (/** @type {number} */ at) =>
            Math.max(0, Math.min(width, Math.round((at - from) * scale)));

        for (const box of boxes) {
            if (box.to <= from || box.from >= to) continue;
            const line = (box.row - firstRow) * width;
            const left = Math.min(column(box.from), width - least);
            let right = Math.max(column(box.to), left + least);
            if (box.name && right - left >= gap * LEAST_WIDTH_WITH_GAP && box.to < to) right -= gap;
            let { colour } = box;
            if (found && box.fn >= 0 && colour !== selection) colour = found[box.fn] ? match : dim;
            // Most boxes are a pixel or two wide, where a loop beats a call of fill.
            for (let at = line + left; at < line + right; at++) pixels[at] = colour;
        }
        for (const veil of veils) {
            const [left, right] = [column(veil.from), column(veil.to)];
            const usual = veil.strength ?? VEIL_STRENGTH;
            const end = Math.min(veil.row + veil.rows - 1, lastRow) - firstRow;
            for (let row = Math.max(veil.row - firstRow, 0); row <= end; row++) {
                for (let at = row * width + left; at < row * width + right; at++) {
                    if (pixels[at] === background) continue;
                    const strength = pixels[at] === selection ? SELECTED_VEIL_STRENGTH : usual;
                    pixels[at] = blend(pixels[at], veil.colour, strength);
                }
            }
        }
        this.#pen.putImageData(this.#image, 0, 0);
        return this.#canvas;
    }

    /**
     * @param {number} width
     * @param {number} height
     */
    #resize(width, height) {
        if (this.#image.width !== width || this.#image.height !== height) {
            Object.assign(this.#canvas, { width, height });
            this.#image = new ImageData(width, height);
        }
        return new Int32Array(this.#image.data.buffer);
    }
}
