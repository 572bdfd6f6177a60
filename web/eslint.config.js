import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

export default [
  ...typescript.configs.strict,
  {
    plugins: { "react-hooks": hooks },
    rules: {
      eqeqeq: ["error", "smart"],
      "max-lines-per-function": ["error", 80],
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(Identifier, JSXIdentifier)[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML)$/]",
          message: "What users and models write is shown as text.",
        },
      ],
    },
  },
];
