// Reads the page's data, and shows it as a profile or as a comparison.
import { showComparison } from "./comparison.js";
import { part } from "./dom.js";
import { showProfile } from "./profile.js";
import { unpack } from "./unpack.js";

try {
    const data = await unpack(part("data").textContent ?? "");
    if ("verdict" in data) showComparison(data);
    else showProfile(data);
    document.body.dataset.ready = "";
} catch (error) {
    part("view").textContent = `This page is damaged, or this browser is too old for it. ${error}`;
    throw error;
}
