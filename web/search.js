// The search box: how many matches the view has, their share, and stepping through them.
import { part } from "./dom.js";
import { counted, grouped } from "./format.js";

export class Search {
    #input = /** @type {HTMLInputElement} */ (part("find"));
    /** @type {{matches: Matches | undefined, index: number}} */
    #state = { matches: undefined, index: -1 };

    /**
     * @param {import("./page.js").Page} page
     * @param {(found: Uint8Array) => string} shareOf
     */
    constructor(page, shareOf) {
        this.page = page;
        this.shareOf = shareOf;
        this.#input.oninput = () => page.set({ find: this.#input.value });
        this.#input.onkeydown = (event) => {
            if (event.key === "Enter") this.step(event.shiftKey ? -1 : 1);
        };
        part("previous").onclick = () => this.step(-1);
        part("next").onclick = () => this.step(1);
    }

    focus() {
        this.#input.focus();
        this.#input.select();
    }

    /** @param {View} view */
    update(view) {
        const { page } = this;
        const { found } = page;
        if (this.#input.value !== page.get("find")) this.#input.value = page.get("find");
        const state = ["idle", "frame", "range", "sort", "lanes"].map((key) => page.get(key));
        this.#state = page.cached("matches", [found, view, ...state], () => ({
            matches: found ? (view.matches?.() ?? this.#functions(found)) : undefined,
            index: -1,
        }));
        this.#showCount();
    }

    /**
     * For a view that has no matches of its own.
     * @param {Uint8Array} found
     * @returns {Matches}
     */
    #functions(found) {
        const all = [...found.keys()].filter((fn) => found[fn]);
        return { count: all.length, noun: "function", show: (i) => this.page.select(all[i]) };
    }

    #showCount() {
        const { matches, index } = this.#state;
        const { found } = this.page;
        let text = found ? "No match" : "";
        if (found && matches?.count) {
            const position = index >= 0 ? `${grouped(index + 1)} of ` : "";
            text = `${position}${counted(matches.count, matches.noun)} · ${this.shareOf(found)}`;
        }
        part("found").textContent = text;
        part("previous").hidden = part("next").hidden = !matches?.count;
    }

    /** @param {number} step */
    step(step) {
        const state = this.#state;
        if (!state.matches?.count) return;
        const { count } = state.matches;
        state.index =
            state.index < 0 && step < 0 ? count - 1 : (state.index + step + count) % count;
        state.matches.show(state.index);
        this.#showCount();
    }
}
