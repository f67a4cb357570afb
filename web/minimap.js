// The whole scene in small, with the part that the chart shows. A drag chooses or moves that part.
import { clamp } from "./arrays.js";
import { wheelDistance } from "./gestures.js";
import { Raster } from "./raster.js";
import { Surface } from "./surface.js";

const MINIMAP_ROWS = 20;
const TALLEST_MINIMAP_ROW = 10;
const MARK_HEIGHT = 4;

export class Minimap {
    /** @param {import("./chart.js").Chart} chart */
    constructor(chart) {
        this.chart = chart;
        this.raster = new Raster(chart.page);
        this.surface = new Surface("minimap", chart.page, () => this.#draw());
        const { canvas } = this.surface;
        canvas.ariaHidden = "true";
        canvas.ondblclick = () => chart.viewport.reset();
        canvas.onwheel = (event) => {
            event.preventDefault();
            const { viewport } = chart;
            const at = this.#positionAt(this.surface.point(event));
            const fraction = clamp((at - viewport.zoom.from) / viewport.width, 0, 1);
            viewport.scale(Math.exp(wheelDistance(event).y / 400), fraction);
        };
        this.surface.onDrag((start) => this.#beginDrag(this.#positionAt(start)));
    }

    /** @param {Point} point */
    #positionAt({ x }) {
        return clamp(x / this.surface.width, 0, 1) * this.chart.viewport.extent;
    }

    /**
     * @param {number} start
     * @returns {import("./surface.js").Drag}
     */
    #beginDrag(start) {
        const { viewport } = this.chart;
        const { from, to } = viewport.zoom;
        const slack = (3 * viewport.extent) / this.surface.width;
        const grabs =
            viewport.width < viewport.extent && start > from - slack && start < to + slack;
        return {
            move: (point) => {
                const at = this.#positionAt(point);
                if (grabs) viewport.move({ from: from + at - start, to: to + at - start });
                else viewport.move({ from: Math.min(start, at), to: Math.max(start, at) });
            },
            click: () => viewport.pan((start - (from + to) / 2) / (to - from), 0, true),
        };
    }

    /** @param {Scene} scene */
    #overview(scene) {
        const { page, viewport } = this.chart;
        const { width } = this.surface.canvas;
        return page.cached(
            `${viewport.key}.minimap`,
            [scene, width, page.palette, page.lit],
            () => {
                const overview = scene.overview(scene.extent / this.surface.width, MINIMAP_ROWS);
                const sight = {
                    from: 0,
                    to: scene.extent,
                    firstRow: 0,
                    lastRow: overview.rows - 1,
                };
                return {
                    image: this.raster.render(overview, sight, width, 0),
                    marks: overview.marks,
                };
            },
        );
    }

    #draw() {
        const { scene, viewport, page } = this.chart;
        const { surface } = this;
        if (scene.extent === 0) return;
        const { css } = page.palette;
        const { width, height } = surface;
        const scale = width / scene.extent;
        const { image, marks } = this.#overview(scene);
        const tall = Math.min(height - MARK_HEIGHT - 1, image.height * TALLEST_MINIMAP_ROW);
        surface.pen.drawImage(image, 0, 0, width, tall);

        const { from, to } = viewport.shown();
        const [left, right] = [from * scale, Math.max(to * scale, from * scale + 2)];
        if (to - from < scene.extent) {
            if (left > 0) surface.rectangle(css.panel, 0, 0, left, height, 0.7);
            if (right < width) surface.rectangle(css.panel, right, 0, width - right, height, 0.7);
            surface.pen.strokeStyle = css.accent;
            surface.pen.lineWidth = 2;
            surface.pen.strokeRect(surface.snap(left), 1, surface.snap(right - left), height - 2);
        }
        for (const mark of marks) {
            const across = Math.max((mark.to - mark.from) * scale, 1);
            surface.rectangle(css.accent, mark.from * scale, height - MARK_HEIGHT, across, height);
        }
    }
}
