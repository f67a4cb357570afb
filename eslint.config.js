import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["build*/"] },
    js.configs.recommended,
    {
        rules: {
            eqeqeq: "error",
            "no-shadow": "error",
            "no-var": "error",
            "prefer-const": "error",
            "max-lines-per-function": ["error", 70],
        },
    },
    {
        files: ["web/**"],
        languageOptions: { globals: globals.browser },
        rules: {
            // Names and source come from the firmware, and must stay text.
            "no-restricted-properties": [
                "error",
                { property: "innerHTML" },
                { property: "outerHTML" },
                { property: "insertAdjacentHTML" },
            ],
        },
    },
    {
        ignores: ["web/**"],
        languageOptions: { globals: { ...globals.node, ...globals.browser } },
    },
];
