// The search box: how many matches the view has, their share, and stepping through them.
import { indices } from "./arrays.js";
import { part } from "./dom.js";
import { counted, grouped } from "./format.js";

export class Search {
    #input = /** @type {HTMLInputElement} */ (part("find"));
    /** @type {{matches: Matches | undefined, index: number}} */
    #state = { matches: undefined, index: -1 };

    /**
     * @param {import("./page.js").Page} page
     * @param {Pick<import("./shell.js").Content, "shareOf" | "otherMatches">} content
     */
    constructor(page, content) {
        this.page = page;
        this.content = content;
        // Typing a query is one step, however many letters it has.
        this.#input.oninput = () =>
            page[page.found ? "adjust" : "set"]({ find: this.#input.value });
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
        const { found, finds } = page;
        if (this.#input.value !== page.get("find")) this.#input.value = page.get("find");
        const unstepped = (/** @type {Matches | undefined} */ matches) => ({ matches, index: -1 });
        if (found && finds && !found.includes(1)) {
            // These lead to other views, so the place among them outlasts the view.
            const others = () => unstepped(this.content.otherMatches?.(finds));
            this.#state = page.cached("otherMatches", [found], others);
        } else {
            const state = ["idle", "frame", "range", "sort", "open", "folded"].map((key) =>
                page.get(key),
            );
            this.#state = page.cached("matches", [found, view, ...state], () =>
                unstepped(found && finds ? this.#functionMatches(found, view) : undefined),
            );
        }
        this.#showCount();
    }

    /**
     * The view's own matches, or else the functions themselves.
     * @param {Uint8Array} found
     * @param {View} view
     * @returns {Matches}
     */
    #functionMatches(found, view) {
        const own = view.matches?.();
        const share = this.content.shareOf(found);
        if (own?.count) return { ...own, share: own.share ?? share };
        const all = indices(found.length, (fn) => found[fn]);
        return {
            count: all.length,
            noun: "function",
            share: own ? "not in this view" : share,
            show: (i) => this.page.select(all[i]),
        };
    }

    #showCount() {
        const { matches, index } = this.#state;
        const { found, finds } = this.page;
        let text = !found ? "" : finds ? "No match" : "Not a valid expression";
        if (matches?.count) {
            const position = index >= 0 ? `${grouped(index + 1)} of ` : "";
            const words = [position + counted(matches.count, matches.noun), matches.share];
            text = words.filter(Boolean).join(" · ");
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
