// A frame's figures, and what the open one did that the typical frame does not.
import { nodeLink } from "./cells.js";
import { figureTable, make, section } from "./dom.js";
import { grouped, signed } from "./format.js";

/**
 * @param {Frames} frames
 * @param {{instructions: number, ticks: number}} frame
 */
export function frameFigures({ deadline, ticks: spread }, { instructions, ticks }) {
    return [
        ["Instructions", grouped(instructions)],
        ["Ticks", grouped(ticks)],
        ["Against the median", signed(ticks - spread.median)],
        ...(deadline > 0 && ticks > deadline
            ? [["Past the deadline", grouped(ticks - deadline)]]
            : []),
    ];
}

/** @param {import("./profile_page.js").ProfilePage} page */
export function frameDetails(page) {
    const { frame, flight, data } = page;
    if (!frame || !data.frames) return [];
    const title = `Frame ${frame.number}${flight?.typical ? ", the typical one" : ""}`;
    const unknown =
        !flight &&
        !page.canPlace &&
        "This profile does not hold what ran in this frame, so the views show the whole run.";
    const sentences = (flight?.explanation ?? []).map((sentence) => make("p.culprit", sentence));
    const links = Array.from(flight?.culprits.node ?? [], (node) => [
        " ",
        nodeLink(page, node),
    ]).flat();
    const select = links.length > 0 && make("p.culprit.quiet", ["Select", ...links]);
    return [
        section(title, [
            figureTable(frameFigures(data.frames, frame)),
            unknown && make("p.quiet", unknown),
        ]),
        sentences.length > 0 && section("Against the typical frame", [...sentences, select]),
    ];
}
