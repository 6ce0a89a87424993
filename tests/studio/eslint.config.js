// Run from the project's root, with --config.
import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    { languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
    { files: ["web/*.js"], rules: { "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }] } },
    { files: ["tests/**", "bench/**"], languageOptions: { globals: globals.node } },
];
