// Imports point down this list only. Folders on one line may import each other, but never in a circle.
const guard = (...names) => `guard/(${names.join("|")})`;
const layers = [
  "(cli|console)/",
  "(install|assurance)/",
  "doors/",
  guard("[a-z-]+\\.ts$"),
  guard("handles/", "plans/", "agents/", "answer/", "detectors/", "history/", "models/", "records/", "tools/"),
  guard("calls/"),
  guard("approvals/", "tokens/", "secrets/", "workspace/", "policy/", "supply/", "monitoring/"),
  guard("state/"),
  guard("store/"),
  "base/",
  "kernel/",
].map((layer) => `^src/${layer}`);

const forbid = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    ...layers
      .slice(1)
      .map((path, index) =>
        forbid("imports-point-down", { path }, { path: [...layers.slice(0, index + 1), "^src/index"] }),
      ),
    forbid(
      "only-through-door-or-operator",
      { path: layers.slice(0, 3) },
      { path: `^src/${guard("calls/", "state/", "store/")}` },
    ),
    forbid("every-folder-has-a-layer", { path: "^src/" }, { path: "^src/", pathNot: [...layers, "^src/index"] }),
    forbid(
      "kernel-is-pure",
      { path: "^src/kernel/" },
      { pathNot: ["^src/kernel/", "^(node:)?path$", "acorn", "tlds", "markdown-it", "parse5", "css-tokenizer"] },
    ),
    forbid("no-cycles", { path: "^src/" }, { circular: true }),
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
