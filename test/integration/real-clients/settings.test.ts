import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installed, KEY } from "../../sandbox/session.ts";
import { put } from "../../sandbox/support.ts";
import { repo } from "../../support/files.ts";
import { converse, REAL_CLIENTS } from "./clients.ts";

// The user's own settings, and a Sluicegate that has gone. The clients are real, and the model is scripted.

const geminiRule = (prefix, decision) =>
  `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "${prefix}"\ndecision = "${decision}"\npriority = 100\n`;

/** Each allows `touch`, denies `mkdir` and asks about `ln`. No one answers a question. */
const RULES = {
  "claude-code": {
    file: [".claude/settings.json", { permissions: { allow: ["Bash"], deny: ["Bash(mkdir:*)"], ask: ["Bash(ln:*)"] } }],
    flags: ["--permission-mode", "default"],
  },
  codex: {
    file: [
      ".codex/rules/default.rules",
      'prefix_rule(pattern=["mkdir"], decision="forbidden")\nprefix_rule(pattern=["ln"], decision="prompt")\n',
    ],
    flags: ["--sandbox", "workspace-write"],
  },
  gemini: {
    file: [
      ".gemini/policies/own.toml",
      geminiRule("touch", "allow") + geminiRule("mkdir", "deny") + geminiRule("ln", "ask_user"),
    ],
    flags: ["--approval-mode", "default"],
  },
};

const made = ({ root }) =>
  readdirSync(root)
    .filter((name) => name.startsWith("made-"))
    .sort();

test.each(REAL_CLIENTS)("%s: the user's allow, deny and ask rules do what they do without us", async (client) => {
  const {
    file: [name, rules],
    flags,
  } = RULES[client];
  const script = [
    "touch made-allowed",
    "mkdir made-denied",
    "ln -s x made-asked",
    "touch made-first && mkdir made-second",
  ];
  for (const guarded of [client, undefined]) {
    const place = await installed(guarded, { prepare: ({ home }) => put(join(home, name), rules) });
    const results = await converse(client, place, script, { flags });
    expect(made(place), results.join("\n")).toEqual(["made-allowed"]);
  }
  const free = await installed(client);
  await converse(client, free, script);
  expect(made(free)).toHaveLength(5);
});

test("gemini: a list of allowed commands, and a denial under --yolo, still hold", async () => {
  const script = ["touch made-allowed", "mkdir made-denied"];
  const settings = { tools: { allowed: ["run_shell_command(touch)"] } };
  const listed = await installed("gemini", {
    prepare: ({ home }) => put(join(home, ".gemini/settings.json"), settings),
  });
  await converse("gemini", listed, script, { settings, flags: [] });
  const denied = await installed("gemini", {
    prepare: ({ home }) => put(join(home, ".gemini/policies/own.toml"), geminiRule("mkdir", "deny")),
  });
  await converse("gemini", denied, script);
  expect([made(listed), made(denied)]).toEqual([["made-allowed"], ["made-allowed"]]);
});

test("codex: its read-only mode stays read-only", async () => {
  const place = await installed("codex");
  const results = await converse("codex", place, ["cat .env; touch made-anyway"], {
    flags: ["--sandbox", "read-only"],
  });
  expect([results[0], made(place)]).toEqual([expect.stringContaining("hidden-by-sluicegate"), []]);
});

test("claude-code: the user's hooks run as before, and a resumed session keeps its sandbox", async () => {
  const hooks = { PostToolUse: [{ hooks: [{ type: "command", command: "cat > ~/seen" }] }] };
  const place = await installed("claude-code", {
    prepare: ({ home }) => put(join(home, ".claude/settings.json"), { hooks, sandbox: { enabled: true } }),
  });
  await converse("claude-code", place, ["echo kept > /tmp/note"]);
  expect(readFileSync(join(place.home, "seen"), "utf8")).toContain("PostToolUse");
  const flags = ["--continue", "--permission-mode", "default", "--allowedTools", "Bash"];
  const results = await converse("claude-code", place, ["", "for a in /tmp/note .env; do cat $a; done"], { flags });
  expect(results[1]).toContain("kept\nPORT=3000\nPAYMENT_KEY=hidden-by-sluicegate");
});

const SETTINGS = {
  "claude-code": ".claude/settings.local.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
};

test.each(REAL_CLIENTS)("%s: once Sluicegate is gone no command runs, until `uninstall`", async (client) => {
  const place = await installed(client);
  const file = join(place.root, SETTINGS[client]);
  writeFileSync(file, readFileSync(file, "utf8").replaceAll(repo("dist"), join(place.home, "gone/dist")));
  await converse(client, place, ["cp .env made-copy"]);
  expect(made(place)).toEqual([]);
  expect((await place.cli(["uninstall", "--yes"])).status).toBe(0);
  expect(existsSync(file)).toBe(false);
  await converse(client, place, ["cp .env made-copy"]);
  expect(readFileSync(join(place.root, "made-copy"), "utf8")).toContain(KEY);
});

test("claude-code: a call whose hook stalls is blocked, and with hooks switched off commands are still contained", async () => {
  const reading = async (change, call) => {
    const place = await installed("claude-code");
    const file = join(place.root, SETTINGS["claude-code"]);
    const settings = JSON.parse(readFileSync(file, "utf8"));
    change(settings, settings.hooks.PreToolUse[0].hooks[0]);
    put(file, settings);
    return (await converse("claude-code", place, [call ?? ["Read", { file_path: join(place.root, ".env") }]]))[0];
  };
  const stall = { command: "sleep", args: ["5"], timeout: 1 };
  expect(await reading((_, hook) => Object.assign(hook, stall, { onFailure: undefined }))).toContain(KEY);
  expect(await reading((_, hook) => Object.assign(hook, stall))).not.toContain(KEY);
  expect(await reading((settings) => Object.assign(settings, { disableAllHooks: true }), "cat .env")).toContain(
    "hidden-by-sluicegate",
  );
});
