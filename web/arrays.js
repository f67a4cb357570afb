// Searching and ordering columns.

/**
 * The first index in [low, high) that passes, or else `high`. All that follow it must pass too.
 * @param {number} low
 * @param {number} high
 * @param {(index: number) => boolean} passes
 */
export function bisect(low, high, passes) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (passes(middle)) high = middle;
        else low = middle + 1;
    }
    return low;
}

/**
 * @param {number} count
 * @param {(index: number) => unknown} [keep]
 */
export function indices(count, keep = () => true) {
    const kept = [];
    for (let index = 0; index < count; index++) if (keep(index)) kept.push(index);
    return kept;
}

/**
 * The indices of the weights that are not 0, the heaviest first.
 * @param {ArrayLike<number>} weights
 */
export function heaviestFirst(weights) {
    return indices(weights.length, (i) => weights[i]).sort((a, b) => weights[b] - weights[a]);
}

/**
 * @param {number} number
 * @param {number} low
 * @param {number} high
 */
export function clamp(number, low, high) {
    return Math.max(low, Math.min(high, number));
}

/**
 * A fraction in [0, 1) that looks random and is always the same for one number.
 * @param {number} number
 */
export function scatter(number) {
    let bits = Math.imul(number ^ (number >>> 16), 0x7feb352d);
    bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}
