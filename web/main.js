// Draws the call tree by weight.
import { unpack } from "./unpack.js";

const { nodes, functions, contexts } = await unpack(document.getElementById("data")?.textContent ?? "");
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
canvas.width = innerWidth;
canvas.height = innerHeight;
const total = Float64Array.from(nodes.self);
for (let node = total.length - 1; node > 0; node--) {
    if (nodes.parent[node] >= 0) total[nodes.parent[node]] += total[node];
}
const scale = canvas.width / Float64Array.from(nodes.self).reduce((sum, self) => sum + self, 0);
const depth = new Int32Array(total.length);
for (let node = 0, x = 0, context = 0; node < total.length; x += nodes.self[node++] * scale) {
    const root = nodes.parent[node] < 0;
    depth[node] = root ? 0 : depth[nodes.parent[node]] + 1;
    pen.fillStyle = `hsl(${nodes.fn[node] * 47} 60% 80%)`;
    pen.fillRect(x, depth[node] * 20, total[node] * scale, 19);
    pen.fillStyle = "black";
    const name = root ? contexts[context++] : functions[nodes.fn[node]];
    if (pen.measureText(name).width < total[node] * scale) pen.fillText(name, x, depth[node] * 20 + 13);
}
