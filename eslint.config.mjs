import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "fuzz/target"] },
  js.configs.recommended,
  { files: ["crates/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.mjs", "**/*.cjs"], languageOptions: { globals: globals.node } },
  { files: ["tests/page/*", "benches/programs/page.mjs"], languageOptions: { globals: globals.browser } },
];
