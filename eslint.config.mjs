import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/dist/", "**/built/", "build/", ".venv/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    // The page's scripts are joined into one. Each says what it takes from the others, and what it gives them.
    files: ["prodsys/**/*.js", "tests/**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
  { files: ["editors/playground/**/*.js"], languageOptions: { globals: { ...globals.browser, ...globals.worker } } },
  { files: ["editors/vscode/**/*.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
];
