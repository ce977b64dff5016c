import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["build*/", "dist/", ".cache/"] },
  js.configs.recommended,
  typescript.configs.strict,
  { languageOptions: { globals: globals.browser } },
  { files: ["tests/**", "playground/build/**"], languageOptions: { globals: globals.node } },
);
