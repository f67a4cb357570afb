// The one tooltip, which follows the pointer and stays inside the window.
import { clamp } from "./arrays.js";
import { figureTable, fill, make, part } from "./dom.js";

const TIP_OFFSET = 14;
const TIP_MARGIN = 6;

/** @type {Tip | null} */
let shownTip = null;

/**
 * After the pointer if there is room, and otherwise before it.
 * @param {number} pointer
 * @param {number} size
 * @param {number} room
 */
function beside(pointer, size, room) {
    const after = pointer + TIP_OFFSET;
    const start = after + size + TIP_MARGIN <= room ? after : pointer - TIP_OFFSET - size;
    return Math.round(clamp(start, TIP_MARGIN, room - size - TIP_MARGIN));
}

/**
 * @param {Tip} tip
 * @param {HTMLElement} owner
 * @param {Point} point Within the owner.
 */
export function showTip(tip, owner, point) {
    const element = part("tooltip");
    if (tip !== shownTip) {
        fill(element, [
            make("h2", tip.title),
            tip.subtitle && make("p", tip.subtitle),
            figureTable(tip.rows),
            tip.note && make("p", tip.note),
        ]);
    }
    shownTip = tip;
    element.hidden = false;
    const { left, top } = owner.getBoundingClientRect();
    const x = beside(left + point.x, element.offsetWidth, innerWidth);
    const y = beside(top + point.y, element.offsetHeight, innerHeight);
    element.style.translate = `${x}px ${y}px`;
}

export function hideTip() {
    part("tooltip").hidden = true;
}
