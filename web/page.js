// What all views share: the data, the selection, the search and the rest of the state, which
// lives in the URL's fragment.
import { Palette } from "./palette.js";
import { CallTree } from "./tree.js";

/** Browsers limit how often the URL may change, and a drag changes the state on every frame. */
const FRAGMENT_DELAY_MS = 80;

/**
 * Text between slashes is a regular expression. Letter case does not matter.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcher(query) {
    if (/^\/.+\/$/.test(query)) {
        try {
            const pattern = new RegExp(query.slice(1, -1), "i");
            return (name) => pattern.test(name);
        } catch {
            return () => false;
        }
    }
    const wanted = query.toLowerCase();
    return (name) => name.toLowerCase().includes(wanted);
}

/** @template {PageData} [Data=PageData] */
export class Page {
    #state = new URLSearchParams(location.hash.slice(1));
    #timer = 0;
    /** @type {(() => void)[]} */
    #listeners = [];
    /** @type {Map<string, {inputs: unknown[], value: any}>} */
    #cache = new Map();

    /** @param {Data} data */
    constructor(data) {
        this.data = data;
        this.tree = new CallTree(data);
        addEventListener("hashchange", () => {
            clearTimeout(this.#timer);
            this.#state = new URLSearchParams(location.hash.slice(1));
            this.set({});
        });
        matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.set({}));
    }

    /** @param {string} key */
    get(key) {
        return this.#state.get(key) ?? "";
    }

    /**
     * A value that is a list of numbers, or an empty list if it is anything else.
     * @param {string} key
     */
    numbers(key) {
        const numbers = this.get(key).split("_").map(Number.parseFloat);
        return numbers.every(Number.isFinite) ? numbers : [];
    }

    /**
     * Changes the state without telling the views. An empty value is the default.
     * @param {Record<string, string | number[]>} changes
     */
    remember(changes) {
        for (const [key, value] of Object.entries(changes)) {
            if (value.length === 0) this.#state.delete(key);
            else this.#state.set(key, Array.isArray(value) ? value.join("_") : value);
        }
        clearTimeout(this.#timer);
        const write = () => history.replaceState(null, "", `#${this.#state}`);
        this.#timer = setTimeout(write, FRAGMENT_DELAY_MS);
    }

    /** @param {Record<string, string | number[]>} changes */
    set(changes) {
        this.remember(changes);
        for (const listener of this.#listeners) listener();
    }

    /** @param {() => void} listener */
    listen(listener) {
        this.#listeners.push(listener);
    }

    /**
     * What `compute` gave last time, unless an input has changed since.
     * @template T
     * @param {string} name
     * @param {unknown[]} inputs
     * @param {() => T} compute
     * @returns {T}
     */
    cached(name, inputs, compute) {
        let entry = this.#cache.get(name);
        if (!entry?.inputs.every((input, i) => input === inputs[i])) {
            entry = { inputs, value: compute() };
            this.#cache.set(name, entry);
        }
        return entry.value;
    }

    get dark() {
        const theme = this.get("theme");
        return theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    }

    get palette() {
        return this.cached("palette", [this.dark], () => new Palette(this.dark, this.data));
    }

    /** The selected function, or -1. It is kept by name, so a link outlives a rebuild. */
    get selected() {
        const name = this.get("fn");
        return this.cached("selected", [name], () => this.data.functions.name.indexOf(name));
    }

    /** @param {number} fn */
    select(fn) {
        this.set({ fn: this.data.functions.name[fn] ?? "" });
    }

    /** Marks the functions that the search finds; null without a search. */
    get found() {
        const query = this.get("find").trim();
        return this.cached("found", [query], () => {
            const passes = matcher(query);
            const mark = (/** @type {string} */ name) => Number(passes(name));
            return query ? Uint8Array.from(this.data.functions.name, mark) : null;
        });
    }

    /** Marks the found functions, or else the selected one. */
    get lit() {
        const { found, selected } = this;
        const mark = (/** @type {string} */ _, /** @type {number} */ fn) => Number(fn === selected);
        return this.cached(
            "lit",
            [found, selected],
            () => found ?? Uint8Array.from(this.data.functions.name, mark),
        );
    }

    /** For each node, the outermost lit node that holds it, or -1. */
    get litNodes() {
        return this.cached("litNodes", [this.lit], () => this.tree.under(this.lit));
    }

    /** @param {number} fn */
    path(fn) {
        return this.data.functions.path?.[fn] ?? "";
    }
}
