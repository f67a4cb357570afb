// What the pointer and the keyboard do to a chart.
import { clamp } from "./arrays.js";

/** @typedef {import("./chart.js").Chart} ChartView */

/**
 * In pixels, whichever unit the browser reports.
 * @param {WheelEvent} event
 */
export function wheelDistance(event) {
    const pixels = [1, 32, 400][event.deltaMode];
    return { x: event.deltaX * pixels, y: event.deltaY * pixels };
}

/**
 * @param {ChartView} chart
 * @param {WheelEvent} event
 */
function turnWheel(chart, event) {
    const { viewport, plot } = chart;
    const point = chart.surface.point(event);
    const { x, y } = wheelDistance(event);
    const zone = chart.zoneAt(point);
    event.preventDefault();
    if (event.shiftKey || zone === "headings" || zone === "scrollbar") {
        // With Shift held, browsers report the wheel on either axis.
        viewport.pan(0, (y || x) / plot.rowHeight);
    } else if (Math.abs(x) > Math.abs(y)) {
        viewport.pan(x / plot.width, 0);
    } else {
        // A touchpad's pinch arrives as the wheel with Ctrl, in much smaller steps.
        const exponent = clamp(y / (event.ctrlKey ? 100 : 300), -0.5, 0.5);
        viewport.scale(Math.exp(exponent), chart.fractionAt(point));
    }
}

/**
 * @param {ChartView} chart
 * @param {Point[]} before
 * @param {Point[]} after
 */
function pinchChart(chart, before, after) {
    const [was, now] = [before, after].map(([a, b]) => ({
        x: (a.x + b.x) / 2,
        y: (a.y + b.y) / 2,
        spread: Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1),
    }));
    chart.viewport.scale(was.spread / now.spread, chart.fractionAt(was));
    chart.viewport.pan((was.x - now.x) / chart.plot.width, (was.y - now.y) / chart.plot.rowHeight);
}

/**
 * @param {ChartView} chart
 * @param {Point} start
 * @returns {import("./surface.js").Drag}
 */
function dragRange(chart, start) {
    const anchor = Math.round(chart.positionAt(start));
    return {
        move(point) {
            const at = Math.round(chart.positionAt(point));
            chart.draft = { from: Math.min(anchor, at), to: Math.max(anchor, at) };
            chart.redraw();
        },
        drop() {
            const { draft } = chart;
            chart.draft = null;
            if (draft) chart.scene.selectRange?.(draft);
        },
        click() {
            const box = chart.boxAt(start);
            chart.scene.selectRange?.(box ? chart.inspect(box).place : { from: 0, to: 0 });
        },
    };
}

/**
 * @param {ChartView} chart
 * @param {Point} start
 * @param {PointerEvent} event
 * @returns {import("./surface.js").Drag}
 */
function beginChartDrag(chart, start, event) {
    const { viewport, plot, scene } = chart;
    const zone = chart.zoneAt(start);
    if (scene.selectRange && (zone === "ruler" || event.shiftKey)) return dragRange(chart, start);
    let last = start;
    return {
        move(point) {
            const [x, y] = [last.x - point.x, last.y - point.y];
            last = point;
            chart.dragging = true;
            if (zone === "scrollbar") viewport.pan(0, (-y / plot.height) * scene.rows);
            else viewport.pan(zone === "headings" ? 0 : x / plot.width, y / plot.rowHeight);
        },
        drop() {
            chart.dragging = false;
        },
        click() {
            if (zone === "headings") chart.headingAt(start)?.toggle();
            if (zone === "boxes") chart.choose(chart.boxAt(start));
            if (zone === "scrollbar") {
                const row = ((start.y - plot.top) / plot.height) * scene.rows;
                viewport.move({ top: row - plot.height / plot.rowHeight / 2 }, true);
            }
        },
    };
}

/** @param {ChartView} chart */
export function attachGestures(chart) {
    const { surface } = chart;
    const { canvas } = surface;
    canvas.onwheel = (event) => turnWheel(chart, event);
    canvas.onpointermove = (event) => chart.hover(surface.point(event));
    canvas.onpointerleave = () => chart.hover(null);
    canvas.ondblclick = (event) => {
        const point = surface.point(event);
        const box = chart.boxAt(point);
        if (box) chart.fit(chart.inspect(box).place);
        else if (chart.zoneAt(point) === "boxes") chart.viewport.reset();
    };
    surface.onDrag(
        (start, event) => beginChartDrag(chart, start, event),
        (before, after) => pinchChart(chart, before, after),
    );
}

/**
 * Moves the selection to the next box that is wide enough to see, in a row or between rows.
 * @param {ChartView} chart
 * @param {number} across
 * @param {number} down
 */
function stepSelection(chart, across, down) {
    const { cursor, viewport } = chart;
    const least = (3 * viewport.width) / chart.plot.width;
    const boxes = chart.boxes.filter((box) => box.name && box.to - box.from >= least);
    // A folded lane has no boxes to choose, so it is a stop itself.
    const folded = chart.scene.headings.filter(({ open }) => down && !open);
    const { from, to } = viewport.zoom;
    const stops = [
        ...boxes.map((box) => ({ ...box, choose: () => chart.pointAt(box) })),
        ...folded.map((lane) => ({
            from,
            to,
            row: lane.row,
            choose: () => chart.pointAtLane(lane),
        })),
    ];
    const middle = cursor ? (cursor.from + cursor.to) / 2 : 0;
    const overlap = (/** @type {Place} */ box) =>
        cursor ? Math.min(box.to, cursor.to) - Math.max(box.from, cursor.from) : box.to - box.from;
    const ahead = (/** @type {Place} */ box) =>
        cursor && across
            ? box.row === cursor.row && overlap(box) < least && (box.from - middle) * across > 0
            : !cursor ||
              ((box.row - cursor.row) * down > 0 && (overlap(box) > 0 || chart.hasLanes));
    const rowsAway = (/** @type {Place} */ box) => Math.abs(box.row - (cursor?.row ?? 0));
    const [next] = stops
        .filter(ahead)
        .sort((a, b) => rowsAway(a) - rowsAway(b) || overlap(b) - overlap(a));
    next?.choose();
}

/**
 * Gives true if the key did something.
 * @param {ChartView} chart
 * @param {KeyboardEvent} event
 */
export function pressOnChart(chart, event) {
    const { viewport, plot, scene } = chart;
    const pageRows = Math.floor(plot.height / plot.rowHeight) - 1;
    const arrow = (/** @type {number} */ across, /** @type {number} */ down) => () =>
        event.shiftKey
            ? stepSelection(chart, across, down)
            : viewport.pan(across / 5, down * 3, true);
    const centre = chart.pointer ? chart.fractionAt(chart.pointer) : 0.5;
    const fitChoice = () => {
        const place = chart.cursor ?? scene.range?.();
        if (place) chart.fit(place);
    };
    const rounded = () => ({
        from: Math.round(viewport.zoom.from),
        to: Math.round(viewport.zoom.to),
    });
    /** @type {[string[], () => void][]} */
    const actions = [
        [["+", "=", "w"], () => viewport.scale(0.5, centre, true)],
        [["-", "_", "s"], () => viewport.scale(2, centre, true)],
        [["ArrowLeft", "a"], arrow(-1, 0)],
        [["ArrowRight", "d"], arrow(1, 0)],
        [["ArrowUp"], arrow(0, -1)],
        [["ArrowDown"], arrow(0, 1)],
        [["PageUp"], () => viewport.pan(0, -pageRows, true)],
        [["PageDown"], () => viewport.pan(0, pageRows, true)],
        [["End"], () => viewport.move({ top: scene.rows })],
        [["0", "Home"], () => viewport.reset()],
        [["f", "Enter"], fitChoice],
        [["r"], () => scene.selectRange?.(rounded())],
        [["c"], () => chart.toggleLane()],
        [["C"], () => scene.toggleAllLanes?.()],
    ];
    const action = actions.find(([keys]) => keys.includes(event.key));
    action?.[1]();
    return Boolean(action);
}
