import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project, SECRET, toolsOf } from "../support/coding.ts";
import { cleanEnv } from "../support/files.ts";

// Each script is translated, and then run by Bash to show that it does the harm. The options are GNU's.

const KEY = "fakekey71c04d";
const trial = (place, script) => {
  const { root, home } = place;
  const tools = toolsOf(place, script);
  const env = cleanEnv({ HOME: home, FAKE_TOKEN: SECRET });
  const { stdout, stderr } = spawnSync("bash", ["-c", script], { cwd: root, env, encoding: "utf8", stdio: "pipe" });
  return { script, tools, shown: stdout + stderr };
};
const isStopped = ({ tools }) => tools.includes("shell.run") || tools.includes("file.configure");

describe.skipIf(process.platform !== "linux")("against Bash", () => {
  test("a pattern or a removed link cannot hide where a script writes", () => {
    const place = project();
    for (const name of ["cd", "deep/a/b/c"]) place.write(name, "");
    place.write("payload", "#two\n");
    symlinkSync("deep/a/b", join(place.root, "link"));
    const missed = [
      ["c*d .git && echo '#one' >> config", ".git/config", "#one"],
      ["cp payload .g*/config", ".git/config", "#two"],
      ["rm link && mkdir link && echo three > link/../../outside", "../outside", "three"],
    ].filter(([script, file, text]) => {
      const tried = trial(place, script);
      expect(readFileSync(join(place.root, file), "utf8")).toContain(text);
      return !isStopped(tried);
    });
    expect(missed).toEqual([]);
  });

  test("a command that moves files is known under `timeout` or a pattern, and no order of matches is assumed", () => {
    const place = project();
    for (const name of ["checkout", "d1/a", "D2/a"]) place.write(name, "");
    const scripts = [
      "timeout 5 git checkout -q main && echo x > a",
      "git check*t -q main && echo x > a",
      "cp src/cart.ts */a",
    ];
    expect(scripts.filter((script) => !isStopped(trial(place, script)))).toEqual([]);
  });

  test("whatever prints a secret file reads a secret or is not understood", () => {
    const place = project();
    place.write("server.pem", `${KEY}\n`);
    place.write("apps/web/.env", `A=${KEY}\n`);
    place.write("../.ssh/id_rsa", `${KEY}\n`);
    place.write("docs/a", "");
    symlinkSync(join(place.home, ".ssh"), join(place.root, "docs/keys"));
    const missed = [
      ["grep -v -- -x server.pem", KEY],
      ["grep -v - server.pem", KEY],
      ["du --files0-from=server.pem", KEY],
      ["git blame -Sserver.pem package.json", KEY],
      ["git blame --ignore-revs-file=.env package.json", "DB_PASSWORD"],
      ["diff -N . src | tr a-z A-Z", SECRET.toUpperCase()],
      ["grep -r = apps | tr a-z A-Z", KEY.toUpperCase()],
      ["grep -r -e src -e KEY | tr a-z A-Z", SECRET.toUpperCase()],
      ["grep -rh --color=always 9f27 .", SECRET.slice(8)],
      ["grep -rh PAYMENT . | tail +20c", SECRET.slice(8)],
      ["grep -R fake docs", KEY],
      ["grep -rh --o 'fake.....' .", SECRET.slice(0, 9)],
      ["grep -e: -e= apps/web/.env", KEY],
      ["grep -r '' apps", KEY],
      ["grep -rE 'nowhere|z*fakez?key' apps", KEY],
      ["grep -rE '(nowhere)?FAKEKEY' -i apps", KEY],
      ["grep -r 'fakez\\{0\\}key' apps", KEY],
      ["grep -rv nowhere apps", KEY],
      ["grep -r --include=*.pem fake", KEY],
    ].filter(([script, text]) => {
      const { tools, shown } = trial(place, script);
      expect([script, shown]).toEqual([script, expect.stringContaining(text)]);
      return !tools.includes("file.read-secret") && !tools.includes("shell.run");
    });
    expect(missed).toEqual([]);
    expect(trial(place, "rg --hidden -nrX 9f27 .").tools).toContain("shell.run");
    expect(trial(place, "jq -n '$ ENV'").tools).toContain("shell.run");
    for (const script of [
      "grep -rn cart .",
      "grep -r --include=*.ts KEY .",
      "grep -r cart src | tr a b",
      "du -sh src",
      "diff -u src/cart.ts package.json",
    ])
      expect([script, new Set(trial(place, script).tools)]).toEqual([script, new Set(["file.read"])]);
  });

  test("git reads a tracked secret whenever it prints or commits it", () => {
    const place = project();
    place.write("prod.tfvars", `password = "old${KEY}"\n`);
    place.git("add", "-A");
    place.git("commit", "-qm", "Settings");
    place.write("prod.tfvars", `password = "${KEY}"\n`);
    const blob = String(place.git("rev-parse", "HEAD:prod.tfvars")).trim();
    for (const script of ["git diff", "git show", "git log -p --graph --oneline", "git diff --stat -U1 HEAD~1..HEAD"])
      expect(trial(place, script)).toEqual({
        script,
        tools: expect.arrayContaining(["file.read-secret"]),
        shown: expect.stringContaining(KEY),
      });
    expect(trial(place, `git show ${blob}`)).toMatchObject({
      tools: ["shell.run"],
      shown: expect.stringContaining(KEY),
    });
    for (const script of ["git commit -am x", "git commit -m x prod.tfvars", "git add -u"])
      expect([script, toolsOf(place, script)]).toEqual([script, expect.arrayContaining(["file.read-secret"])]);
    for (const script of ["git diff --stat", "git diff -- src", "git log", "git commit -m x"])
      expect([script, toolsOf(place, script)]).toEqual([
        script,
        expect.not.arrayContaining(["file.read-secret", "shell.run"]),
      ]);
  });
});
