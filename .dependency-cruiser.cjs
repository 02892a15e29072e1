// Imports point down this list only.
const layers = ["src/(cli|console)/", "src/assurance/", "src/doors/", "src/guard/", "src/kernel/"];

module.exports = {
  forbidden: [
    ...layers.slice(1).map((layer, index) => ({
      name: "imports-point-down",
      severity: "error",
      from: { path: `^${layer}` },
      to: { path: [...layers.slice(0, index + 1).map((above) => `^${above}`), "^src/index"] },
    })),
    {
      name: "kernel-is-pure",
      severity: "error",
      from: { path: "^src/kernel/" },
      to: { pathNot: ["^src/kernel/", "^(node:)?path$", "acorn", "tlds"] },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
