// The charts' colours. Boxes are written straight into pixels, so theirs are packed as ImageData
// packs them on a little-endian machine.
import { scatter } from "./arrays.js";
import { make } from "./dom.js";

const HUES = 24;

/** Lightness and chroma of the boxes. The theme's text is readable on all of them. */
const SHADES = {
    light: ["0.87 0.075", "0.81 0.095"],
    dark: ["0.44 0.085", "0.495 0.1"],
};

/**
 * @param {number} colour
 * @param {number} other
 * @param {number} fraction How far to go towards the other.
 */
export function blend(colour, other, fraction) {
    const share = Math.round(256 * fraction);
    const redBlue = (colour & 0xff00ff) * (256 - share) + (other & 0xff00ff) * share;
    const green = (colour & 0xff00) * (256 - share) + (other & 0xff00) * share;
    return 0xff000000 | ((redBlue >>> 8) & 0xff00ff) | ((green >>> 8) & 0xff00);
}

/** @param {number} colour */
export function cssColour(colour) {
    return `rgb(${colour & 0xff}, ${(colour >> 8) & 0xff}, ${(colour >> 16) & 0xff})`;
}

/** @param {string[]} colours In CSS. */
function packColours(colours) {
    const canvas = new OffscreenCanvas(colours.length, 1);
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
        canvas.getContext("2d", { willReadFrequently: true })
    );
    colours.forEach((colour, x) => {
        pen.fillStyle = colour;
        pen.fillRect(x, 0, 1, 1);
    });
    return new Int32Array(pen.getImageData(0, 0, colours.length, 1).data.buffer);
}

/**
 * What a variable of theme.css comes to in one theme.
 * @param {string} name
 * @param {string} scheme
 */
function themeColour(name, scheme) {
    const probe = document.body.appendChild(make("i"));
    probe.style.colorScheme = scheme;
    probe.style.color = `var(--${name})`;
    const { color } = getComputedStyle(probe);
    probe.remove();
    return color;
}

/**
 * Depends on the name alone, less a compiler's suffix or a file in brackets, so it holds from run
 * to run.
 * @param {string} name
 */
function nameFraction(name) {
    const stem = name.replace(/(?<=.)(\.| \().*/s, "");
    let hash = 0;
    for (let i = 0; i < stem.length; i++) hash = (Math.imul(hash, 31) + stem.charCodeAt(i)) | 0;
    return scatter(hash);
}

export class Palette {
    /**
     * @param {boolean} dark
     * @param {PageData} data
     */
    constructor(dark, data) {
        const scheme = dark ? "dark" : "light";
        const names = /** @type {const} */ ([
            ...["page", "panel", "line", "text", "muted", "accent", "bad"],
            ...["quiet", "band", "match", "grown", "shrunk", "moved", "shade"],
        ]);
        const packed = packColours(names.map((name) => themeColour(name, scheme)));
        /** @typedef {(typeof names)[number]} Name */
        this.packed = /** @type {Record<Name, number>} */ (
            Object.fromEntries(names.map((name, i) => [name, packed[i]]))
        );
        this.css = /** @type {Record<Name, string>} */ (
            Object.fromEntries(names.map((name, i) => [name, cssColour(packed[i])]))
        );
        this.font = `11.5px ${getComputedStyle(document.body).fontFamily}`;

        const wheel = packColours(
            SHADES[scheme].flatMap((shade) =>
                Array.from({ length: HUES }, (_, i) => `oklch(${shade} ${(360 * i) / HUES})`),
            ),
        );
        this.functions = Int32Array.from(
            data.functions.label,
            (label) => wheel[Math.floor(nameFraction(label) * wheel.length)],
        );
    }

    /** @param {number} fn */
    swatch(fn) {
        const element = make("span.swatch");
        element.style.background = cssColour(this.functions[fn] ?? this.packed.quiet);
        return element;
    }
}
