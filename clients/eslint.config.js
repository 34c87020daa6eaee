import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(globalIgnores(["*/dist", "typescript/src/gen", "python"]), js.configs.recommended, typescript.configs.strict, {
  rules: {
    "no-restricted-syntax": [
      "error",
      { selector: "[name=/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/]", message: "Names must stay text." },
    ],
  },
});
