const rules = ["eqeqeq", "no-undef", "no-unreachable", "no-unused-vars", "no-var", "prefer-const"];

module.exports = [
  {
    languageOptions: { globals: { console: "readonly", performance: "readonly", process: "readonly" } },
    rules: Object.fromEntries(rules.map((rule) => [rule, "error"])),
  },
];
