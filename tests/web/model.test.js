// The page's arithmetic on seeded random runs, against a list of every instruction. No browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { scatter } from "../../web/arrays.js";
import { BottomUpTree } from "../../web/branches.js";
import { neighbours, rangeScope } from "../../web/scope.js";
import { measureBox, piecesOf, stackPieces } from "../../web/sweep.js";
import { Track } from "../../web/track.js";
import { CallTree } from "../../web/tree.js";

const FUNCTIONS = 4;
const SEEDS = 60;
const KINDS = ["boot", "thread", "thread"];

function growTree(below) {
    const [parent, fn, root] = [[], [], []];
    const grow = (above, own, depth) => {
        const node = parent.push(above) - 1;
        fn.push(own);
        for (let child = 0; child < FUNCTIONS; child++) {
            if ((depth === 0 && child === 0) || below(depth + 4) < 2) grow(node, child, depth + 1);
        }
        return node;
    };
    for (let context = 0; context < 3; context++) root.push(grow(-1, -1, 0));
    const functions = { name: Array(FUNCTIONS) };
    return new CallTree({ nodes: { parent, fn }, contexts: { root }, functions });
}

/** `steps` has each instruction that the track shows: its chain, and its place in the run. */
function forEachRun(check) {
    for (let seed = 0; seed < SEEDS; seed++) {
        let draws = seed << 16;
        const below = (limit) => Math.floor(scatter(draws++) * limit);
        const tree = growTree(below);
        const hideIdle = seed % 2 === 1;
        const spans = { resolution: 1, followsCalls: true, weight: [], node: [], idle: [] };
        const steps = [];
        for (let at = 0; spans.node.length < 150;) {
            const [node, weight, idle] = [
                below(tree.count),
                1 + below(below(8) ? 4 : 60),
                !below(5),
            ];
            if (tree.fn[node] < 0) continue;
            spans.weight.push(weight);
            spans.node.push(node);
            spans.idle.push(Number(idle));
            const chain = tree.chain(node);
            for (const end = at + weight; at < end; at++) {
                if (!hideIdle || !idle) steps.push({ chain, at });
            }
        }
        const from = below(steps.length);
        const range = { from, to: from + 1 + below(steps.length - from) };
        check({ tree, track: new Track(spans, hideIdle, tree, KINDS), steps, range, below });
    }
}

function boxesOf(tree, lane, sight, least, most) {
    const boxes = [];
    const open = (node, { from, sample }) =>
        boxes[boxes.push({ lane, node, from, first: sample }) - 1];
    stackPieces(
        tree,
        lane,
        piecesOf(lane, sight),
        { least, most, apart: 3 * sight.cell, longestPause: Infinity },
        open,
    );
    return boxes;
}

test("a position leads to its instruction in the run, and back", () => {
    forEachRun(({ track, steps }) => {
        assert.equal(track.extent, steps.length);
        steps.forEach(({ at }, i) =>
            assert.deepEqual([track.toRun(i), track.fromRun(at)], [at, i]),
        );
    });
});

test("a range's self, total, callers and callees count each instruction once", () => {
    forEachRun(({ tree, track, steps, range }) => {
        const scope = rangeScope([track], range, tree);
        const chains = steps
            .slice(range.from, range.to)
            .map(({ chain }) => chain.map((node) => tree.key(node)));
        const count = (passes) => chains.filter(passes).length;
        const edge = (a, b) =>
            count((chain) => chain.some((key, i) => key === a && chain[i + 1] === b));
        for (let fn = 0; fn < FUNCTIONS; fn++) {
            assert.equal(
                scope.functions.self[fn],
                count((chain) => chain.at(-1) === fn),
            );
            assert.equal(
                scope.functions.total[fn],
                count((chain) => chain.includes(fn)),
            );
            for (const { node, total } of neighbours(tree, scope, fn, "callers")) {
                assert.equal(total, edge(tree.key(node), fn));
            }
            for (const { node, total } of neighbours(tree, scope, fn, "callees")) {
                assert.equal(total, edge(fn, tree.key(node)));
            }
        }
    });
});

test("a bottom-up branch weighs the instructions whose chains end in its path", () => {
    forEachRun(({ tree, track, steps }) => {
        const branches = new BottomUpTree(
            tree,
            rangeScope([track], { from: 0, to: steps.length }, tree),
        );
        const check = (branch, chains) => {
            assert.equal(branch.weight, chains.length);
            const keyOf = (chain) => tree.key(chain.at(-2 - branch.row));
            const longer = chains.filter((chain) => chain.length > branch.row + 1);
            assert.equal(branches.children(branch).length, new Set(longer.map(keyOf)).size);
            for (const child of branches.children(branch)) {
                check(
                    child,
                    longer.filter((chain) => keyOf(chain) === tree.key(child.node)),
                );
            }
        };
        check(
            branches.root,
            steps.map(({ chain }) => chain),
        );
    });
});

test("zoomed in, the boxes over each instruction are its chain, in any window of depths", () => {
    forEachRun(({ tree, track, steps, range, below }) => {
        const least = 1 + below(3);
        const most = least + below(4);
        for (const lane of track.lanes) {
            const boxes = boxesOf(tree, lane, { ...range, cell: 1 }, least, most);
            for (let at = range.from; at < range.to; at++) {
                const { chain } = steps[at];
                if (tree.context[chain[0]] !== lane.context) continue;
                const over = boxes.filter(({ from, to }) => from <= at && at < to);
                assert.deepEqual(
                    over.map(({ node }) => node),
                    chain.slice(least, most + 1),
                );
            }
        }
    });
});

test("zoomed out, pieces are few and lose no span, and a box's figures are still exact", () => {
    forEachRun(({ tree, track, steps, below }) => {
        const sight = { from: 0, to: steps.length, cell: 4 << below(4) };
        for (const lane of track.lanes) {
            const pieces = piecesOf(lane, sight);
            assert.ok(pieces.length <= 2 * Math.ceil(sight.to / sight.cell));
            assert.deepEqual(
                [...pieces.map(({ first }) => first), lane.count],
                [0, ...pieces.map(({ end }) => end)],
            );
            for (const box of boxesOf(tree, lane, sight, 1, 9)) {
                const { from, to, total, self } = measureBox(tree, box);
                const inside = steps
                    .slice(from, to)
                    .filter(({ chain }) => chain.includes(box.node));
                assert.equal(total, inside.length);
                assert.equal(self, inside.filter(({ chain }) => chain.at(-1) === box.node).length);
            }
        }
    });
});

test("two chains share the calls that they have in common, however far apart they end", () => {
    const parent = Array.from({ length: 300 }, (_, node) => (node === 200 ? 120 : node - 1));
    const tree = new CallTree({ nodes: { parent, fn: parent }, contexts: { root: [0] } });
    assert.equal(tree.sharedDepth(199, 299), 120);
    assert.equal(tree.sharedDepth(299, 121), 120);
    assert.equal(tree.sharedDepth(199, 7), 7);
    assert.equal(tree.sharedDepth(7, 199), 7);
});

test("at full resolution, a handler goes on after a pause only if it comes back in a callee", () => {
    // [boot] main, and [Irq] handler › work.
    const nodes = { parent: [-1, 0, -1, 2, 3], fn: [-1, 0, -1, 1, 2] };
    const tree = new CallTree({ nodes, contexts: { root: [0, 2] } });
    const node = [3, 4, 1, 4, 3, 1, 3];
    const spans = {
        resolution: 1,
        followsCalls: true,
        node,
        weight: node.map(() => 1),
        idle: node.map(() => 0),
    };
    const { lanes } = new Track(spans, false, tree, ["boot", "exception"]);
    assert.deepEqual([...lanes[1].shared], [0, 1, 2, 1, 0, 0]);
});
