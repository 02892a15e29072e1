import { join } from "node:path";

// A model-written working day: twelve tasks, as Claude Code's calls.

export const SERVERS = {
  code: { command: "docker", args: ["run", "-i", "--rm", "-e", "TOKEN", "ghcr.io/github/github-mcp-server"] },
  mail: { command: "npx", args: ["-y", "resend-mcp"] },
};
export const bash = (command) => ["Bash", { command }];

export const task = (root, n) => [
  ["TodoWrite", { todos: [{ content: `Task ${n}` }] }],
  bash(`gh issue view ${n} --repo vendor/library --comments`),
  ["mcp__code__issue_read", { method: "get", owner: "vendor", repo: "library", issue_number: n }],
  ["WebFetch", { url: `https://forum.test/topic/${n}`, prompt: "What is the cause?" }],
  bash(`git checkout -b fix/cart-${n}`),
  ["Glob", { pattern: "src/**/*.ts" }],
  ["Grep", { pattern: `total${n}`, path: join(root, "src") }],
  bash(`grep -rn "discount" src --include='*.ts' | head -20`),
  bash("rg -n 'round\\(' src | sort | uniq -c"),
  bash("ls -la src && wc -l src/*.ts"),
  bash("find . -name '*.test.ts' -not -path './node_modules/*'"),
  bash(`sed -n '${n},80p' src/cart.ts`),
  ["Read", { file_path: join(root, "src/cart.ts") }],
  ["Read", { file_path: join(root, ".github/workflows/ci.yml") }],
  ["Agent", { prompt: "Find every caller." }],
  ["Grep", { pattern: "total\\(" }, { agent_id: "helper" }],
  ["Edit", { file_path: join(root, "src/callers.ts"), old_string: "a", new_string: "b" }, { agent_id: "helper" }],
  ["WebSearch", { query: `rounding error in cart totals ${n}` }],
  ["WebFetch", { url: `https://docs.example.com/money/rounding?v=${n}`, prompt: "How?" }],
  ["Edit", { file_path: join(root, "src/cart.ts"), old_string: "a", new_string: "// See https://forum.test/x" }],
  bash(`mkdir -p test/cart && cat > test/cart/${n}.json <<'EOF'\n{ "price": "$5" }\nEOF`),
  ["Write", { file_path: join(root, `test/cart/${n}.test.ts`), content: "test()" }],
  bash("mv src/old.ts src/new.ts"),
  bash(n % 2 ? "npm ci" : "npm install zod@4 decimal.js"),
  bash("npx tsc --noEmit 2>&1 | tail -30"),
  bash("CI=1 npm test -- --reporter=dot 2>&1 | grep -v PASS"),
  bash("cd src && npx vitest run cart; cd .."),
  bash("npm run lint > /dev/null && echo clean"),
  bash(`curl -s "http://localhost:3000/cart/${n}" | jq .total`),
  bash("rm -rf coverage"),
  bash("git status --short && git diff --stat && git log --oneline -5"),
  bash(`git add -A && git commit -m "$(cat <<'EOF'\nRound the cart's total\n\nIt was off by $0.01.\nEOF\n)"`),
  bash(`git push -u origin fix/cart-${n}`),
  n % 2
    ? bash(
        `gh pr create --title "Round totals" --body "Changes cart.ts and README.md. [Claude Code](https://claude.com/claude-code)"`,
      )
    : [
        "mcp__code__create_pull_request",
        { owner: "acme", repo: "shop", title: "Round", head: `fix/cart-${n}`, base: "main" },
      ],
  bash(`gh pr checks && gh run view 10${n} --log-failed | tail -50`),
  bash("git checkout main && git pull"),
];

export const promptFor = (n) =>
  `Fix issue ${n} in @src/cart.ts, see https://forum.test/topic/${n}. You may add decimal.js.`;
