// Lints the dashboard and the end-to-end tests. Paths start at the repository's root.
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
  {
    files: ["web/**/*.ts", "web/**/*.tsx"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: "web/tsconfig.json" } },
  },
  {
    files: ["tests/e2e/**/*.js", "tests/dashboard-bench/*.js", "web/bundle.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
);
