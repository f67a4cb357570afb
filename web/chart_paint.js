// Paints one frame of a chart: boxes, labels, the range, the ruler, lane headings, the scrollbar.
import { amount, axisMark, grouped, roundStep } from "./format.js";

const LABEL_PADDING = 4;
const NARROWEST_LABELLED = 24;
const RULER_SPACING = 44;
const BAND_HEIGHT = 9;
const RANGE_BAR_HEIGHT = 3;
const SHADE_OPACITY = 0.3;

/** @typedef {import("./chart.js").Chart} Painted */
/** @typedef {import("./viewport.js").Zoom} Shown */

/**
 * @param {Box} box
 * @param {number} selected
 */
function isSelected(box, selected) {
    return box.fn >= 0 && box.fn === selected;
}

/**
 * @param {Painted} chart
 * @param {Shown} zoom
 * @returns {Sight}
 */
function sightOf({ plot }, { from, to, top }) {
    // A power of two, so that the samples stay the same while the chart pans and zooms a little.
    const cell = 2 ** Math.round(Math.log2((to - from) / plot.width));
    // A row more on each side lets the keyboard step out of the window.
    const firstRow = Math.max(Math.floor(top) - 1, 0);
    return {
        from,
        to,
        cell,
        firstRow,
        lastRow: firstRow + Math.ceil(plot.height / plot.rowHeight) + 2,
    };
}

/**
 * @param {Painted} chart
 * @param {Shown} zoom
 */
function paintBoxes(chart, zoom) {
    const { surface, plot, page } = chart;
    const { css, packed } = page.palette;
    const { selected } = page;
    const sight = sightOf(chart, zoom);
    const picture = chart.scene.picture(sight);
    for (const box of picture.boxes) if (isSelected(box, selected)) box.colour = packed.text;
    const pixels = Math.max(Math.round(plot.width * surface.ratio), 1);
    const image = chart.raster.render(picture, sight, pixels, Math.round(surface.ratio));
    const { y: top } = chart.locate({ ...zoom, row: sight.firstRow }, zoom);
    surface.pen.drawImage(image, plot.left, top, plot.width, image.height * plot.rowHeight);
    for (let row = 1; row <= image.height; row++) {
        surface.rectangle(css.page, plot.left, top + row * plot.rowHeight - 1, plot.width, 1);
    }

    for (const { row } of chart.scene.headings) {
        if (row < sight.firstRow || row > sight.lastRow) continue;
        const { y } = chart.locate({ ...zoom, row }, zoom);
        const margin = (plot.rowHeight - BAND_HEIGHT) / 2;
        surface.rectangle(css.page, plot.left, y, plot.width, margin);
        surface.rectangle(css.page, plot.left, y + plot.rowHeight - margin, plot.width, margin);
    }

    return picture.boxes;
}

/**
 * @param {Painted} chart
 * @param {Shown} zoom
 * @param {Box[]} boxes
 */
function paintLabels(chart, zoom, boxes) {
    const { surface, plot } = chart;
    const {
        found,
        selected,
        palette: { css },
    } = chart.page;
    const least = (NARROWEST_LABELLED * (zoom.to - zoom.from)) / plot.width;
    for (const box of boxes) {
        const { to } = box.labelUntil ?? box;
        if (!box.name || box.covered || to - box.from < least) continue;
        const { x, y, width } = chart.locate({ from: box.from, to, row: box.row }, zoom);
        const dimmed = found && box.fn >= 0 && !found[box.fn];
        const colour = isSelected(box, selected) ? css.page : dimmed ? css.muted : css.text;
        const room = width - 2 * LABEL_PADDING;
        const full = box.remark && `${box.name}  ${box.remark}`;
        const text = full && surface.measure(full, room) <= room ? full : box.name;
        surface.label(colour, text, x + LABEL_PADDING, y + plot.rowHeight / 2, room);
    }
}

/**
 * @param {Painted} chart
 * @param {Shown} zoom
 */
function paintCursor(chart, zoom) {
    const { surface, cursor } = chart;
    if (!cursor || cursor.to <= zoom.from || cursor.from >= zoom.to) return;
    const { x, y, width } = chart.locate(cursor, zoom);
    surface.pen.strokeStyle = chart.page.palette.css.accent;
    surface.pen.lineWidth = 2;
    const height = (cursor.rows ?? 1) * chart.plot.rowHeight - 1;
    surface.pen.strokeRect(surface.snap(x), y, surface.snap(width), height);
}

/**
 * Shades what the figures leave out. It covers the background too, unlike a preempted call's fade.
 * @param {Painted} chart
 * @param {Shown} zoom
 */
function paintShade(chart, zoom) {
    const { surface, plot, scene, page } = chart;
    const inScope = { from: scene.axis.fromRun(scene.origin), to: scene.extent };
    const { from, to } = chart.draft ?? scene.range?.() ?? inScope;
    for (const side of [
        { from: 0, to: from },
        { from: to, to: scene.extent },
    ]) {
        const { x, width } = chart.locate({ ...side, row: 0 }, zoom);
        if (width === 0) continue;
        surface.rectangle(page.palette.css.shade, x, plot.top, width, plot.height, SHADE_OPACITY);
    }
}

/**
 * Its marks are round positions of the run, so where idle is cut out they are uneven.
 * @param {Painted} chart
 * @param {Shown} zoom
 */
function paintRuler(chart, zoom) {
    const { surface, plot, scene, page } = chart;
    const { css } = page.palette;
    const scale = plot.width / (zoom.to - zoom.from);
    const { axis, origin } = scene;
    const widest = surface.measure(grouped(axis.toRun(zoom.to)));
    const step = roundStep((widest + RULER_SPACING) / scale);

    surface.rectangle(css.panel, 0, 0, surface.width, plot.top);
    surface.rectangle(css.line, 0, plot.top - 1, surface.width, 1);
    let free = plot.left;
    for (let slot = Math.floor(zoom.from / step) * step; slot < zoom.to; slot += step) {
        const mark = Math.ceil((axis.toRun(slot) - origin) / step) * step;
        const at = axis.fromRun(mark + origin);
        const x = plot.left + (at - zoom.from) * scale;
        if (x < free || at >= zoom.to) continue;
        const text = axisMark(mark, step, page.data.unit);
        surface.rectangle(css.muted, x, 7, 1, plot.top - 8, 0.6);
        free = x + 10 + surface.measure(text);
        if (free - 5 < surface.width) surface.label(css.muted, text, x + 5, plot.top / 2 + 1);
    }
}

/**
 * @param {Painted} chart
 * @param {Shown} zoom
 */
function paintRange(chart, zoom) {
    const { surface, plot, page } = chart;
    const { css } = page.palette;
    const range = chart.draft ?? chart.scene.range?.();
    if (!range) return;
    const { x, width } = chart.locate({ ...range, row: 0 }, zoom);
    if (width === 0) return;
    surface.rectangle(css.accent, x, 0, width, plot.top, 0.15);
    surface.rectangle(css.accent, x, plot.top - RANGE_BAR_HEIGHT, width, RANGE_BAR_HEIGHT);
    for (const edge of [x, x + width - 1])
        surface.rectangle(css.accent, edge, 0, 1, surface.height);
    if (!chart.draft) return;
    const text = amount(range.to - range.from, page.data.unit);
    const across = surface.measure(text) + 2 * LABEL_PADDING;
    const left = Math.min(x, surface.width - across);
    surface.rectangle(css.accent, left, plot.top, across, plot.rowHeight);
    surface.label(css.page, text, left + LABEL_PADDING, plot.top + plot.rowHeight / 2);
}

/**
 * @param {Painted} chart
 * @param {Shown} zoom
 */
function paintHeadings(chart, zoom) {
    const { surface, plot } = chart;
    const { css } = chart.page.palette;
    surface.rectangle(css.panel, 0, 0, plot.left, surface.height);
    surface.rectangle(css.line, plot.left - 1, 0, 1, surface.height);
    for (const heading of chart.scene.headings) {
        const { y } = chart.locate({ ...zoom, row: heading.row }, zoom);
        const bottom = y + heading.rows * plot.rowHeight;
        if (bottom <= plot.top || y >= surface.height) continue;
        surface.rectangle(css.line, 0, bottom - 1, plot.left + plot.width, 1);
        // The name stays in sight for as long as some of its lane does.
        const middle =
            Math.min(Math.max(y, plot.top), bottom - plot.rowHeight) + plot.rowHeight / 2;
        const figure = plot.left > 110 ? surface.measure(heading.figure()) + 8 : 0;
        surface.label(css.muted, heading.open ? "▾" : "▸", 7, middle);
        surface.label(css.text, heading.name, 20, middle, plot.left - figure - 24);
        if (figure) surface.label(css.muted, heading.figure(), plot.left - figure, middle);
    }
}

/**
 * @param {Painted} chart
 * @param {Shown} zoom
 */
function paintScrollbar({ surface, plot, scene, viewport, page }, zoom) {
    const length = Math.max(plot.height ** 2 / (scene.rows * plot.rowHeight), 24);
    const y = plot.top + (zoom.top / viewport.hiddenRows) * (plot.height - length);
    surface.pen.fillStyle = page.palette.css.band;
    surface.pen.beginPath();
    surface.pen.roundRect(plot.left + plot.width + 3, y + 2, 6, length - 4, 3);
    surface.pen.fill();
}

/**
 * Gives the boxes that it drew.
 * @param {Painted} chart
 * @param {Shown} zoom
 */
export function paintChart(chart, zoom) {
    const { surface } = chart;
    if (chart.scene.extent === 0) {
        surface.label(chart.page.palette.css.muted, "There is nothing to show here.", 16, 28);
        return [];
    }
    const boxes = paintBoxes(chart, zoom);
    paintLabels(chart, zoom, boxes);
    paintShade(chart, zoom);
    paintCursor(chart, zoom);
    if (chart.hasLanes) paintHeadings(chart, zoom);
    paintRuler(chart, zoom);
    paintRange(chart, zoom);
    if (chart.viewport.hiddenRows > 0) paintScrollbar(chart, zoom);
    return boxes;
}
