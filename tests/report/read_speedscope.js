// Checks a file against speedscope's own schema, then prints each profile's stretches in order.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

import Ajv from "ajv";

const schema = createRequire(import.meta.url)("speedscope/dist/release/file-format-schema.json");
const file = JSON.parse(readFileSync(process.argv[2], "utf8"));
const validate = new Ajv({ strict: false }).compile(schema);
assert(validate(file), JSON.stringify(validate.errors));

function* eventStretches(profile) {
    const stack = [];
    let at = profile.startValue;
    for (const event of profile.events) {
        assert(event.at >= at);
        if (event.at > at) yield [stack, event.at - at];
        at = event.at;
        if (event.type === "O") stack.push(event.frame);
        else assert.equal(stack.pop(), event.frame);
    }
    assert.deepEqual(stack, []);
    if (profile.endValue > at) yield [stack, profile.endValue - at];
}

function* sampleStretches(profile) {
    assert.equal(profile.samples.length, profile.weights.length);
    for (const [i, stack] of profile.samples.entries()) yield [stack, profile.weights[i]];
}

function describe(index) {
    const { name, file: path, line } = file.shared.frames[index];
    return line ? `${name}@${path}:${line}` : name;
}

const brief = process.argv[3] === "brief";
const lines = [];
for (const profile of file.profiles) {
    lines.push(`${profile.name}: ${profile.type}, ${profile.endValue} ${profile.unit}`);
    let sum = 0;
    const stretches = profile.type === "evented" ? eventStretches : sampleStretches;
    for (const [stack, weight] of stretches(profile)) {
        if (!brief) lines.push(`${stack.map(describe).join(";")} ${weight}`);
        sum += weight;
    }
    assert.equal(sum, profile.endValue);
}
console.log(lines.join("\n"));
