import { execFileSync } from "node:child_process";
import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { reasonFor } from "../../src/guard/approvals/wording.ts";
import { holdsSecrets, isSecretFile, STAND_IN, withoutSecrets } from "../../src/guard/secrets/files.ts";
import { KnownValues } from "../../src/guard/secrets/known-values.ts";
import { folder } from "../support/files.ts";

const TOKEN = `ghp_${"Fak3".repeat(9)}`;
const PASSWORD = "fake7pass4word1q";
const BODY = "RmFrZSBrZXkgYm9keSBmb3IgdGVzdHM0Mg";
const pem = (kind: string): string => `-----BEGIN ${kind}-----\n${BODY}\n-----END ${kind}-----\n`;

const put = (name: string, text: string, root: string = folder()): string => {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), text);
  return join(root, name);
};

const isSecret = (name: string, text: string): boolean => {
  const root = folder();
  return holdsSecrets(put(name, text, root), root);
};

test("names alone: kinds of secret file and their backups, but no example and no code", () => {
  const secret =
    "prod.env .env-prod .env~ .env.local.bak .dev.vars a/credentials.json terraform.tfstate.backup id_ed25519_deploy .vault-token secrets.prod.yaml store.jks C:\\a\\.ssh\\x";
  const plain = ".env.example .env.local.sample example.env env.ts secrets.ts id_rsa.pub environment.yml keys.json";
  expect(secret.split(" ").filter((name) => !isSecretFile(name))).toEqual([]);
  expect(plain.split(" ").filter(isSecretFile)).toEqual([]);
});

describe("content", () => {
  test.each([
    [".env", "PORT=3000\nDEBUG=true # loud\nexport NODE_ENV='development'\nMAX_TOKENS=4096\n"],
    [".env", "DATABASE_URL=postgres://shop:shop@localhost:5432/shop\r\nAPI=https://api.example.com/v1\r\n"],
    [".env", `DB_PASSWORD=postgres\nAPI_KEY=your-api-key-here\nTOKEN=\nSECRET=<fill in>\nKEY=${STAND_IN}`],
    [".env.example", `API_KEY=${PASSWORD}\nGH=ghp_${"x".repeat(36)}`],
    [".envrc", "use flake\nexport AWS_REGION=eu-west-1\n"],
    [".npmrc", "save-exact=true\nhoist-pattern[]=*eslint*\n//registry.npmjs.org/:_authToken=$" + "{NPM_TOKEN}\n"],
    ["ca.pem", pem("CERTIFICATE").repeat(2)],
    [
      ".git/config",
      '[remote "origin"]\n\turl = git@github.com:a/b.git\n[branch "x-3fa9c21"]\n\tmerge = refs/heads/x-3fa9c21\n',
    ],
    ["src/mask.ts", `const sample = "${TOKEN}";`],
    ["README.md", pem("PRIVATE KEY")],
    ["test/fixtures/reply.json", `{"token":"${TOKEN}"}`],
    ["config.yaml", "script: npm_config_cache_folder_name\nheader: Bearer something"],
    [".docker/Dockerfile", "FROM scratch"],
  ])("%s is no secret (%#)", (name, text) => expect(isSecret(name, text)).toBe(false));

  test.each([
    [".env", `PORT=3000\nANYTHING=${PASSWORD}`],
    [".env", "DOOR=swordfish"],
    [".env", "ADMIN_PIN=4821"],
    [".env", "WORDS=abandon sample river change lamp stone orbit tiger"],
    [".env", "DB=postgres://shop:swordfish@localhost/shop"],
    [".env", "DB=postgres://localhost/shop?password=swordfish"],
    [".env", "ALERTS=https://hooks.example.com/T04A9/Zk39xQ"],
    [".env", "PORT=1\n# API_KEY=swordfish"],
    [".env", `PORT=1 # was ${PASSWORD}`],
    [".env", "what is this"],
    [".env.example", `GH=${TOKEN}`],
    [".npmrc", "//registry.npmjs.org/:_authToken=swordfish"],
    [".npmrc", "registry=https://me:swordfish@npm.example.com/"],
    ["both.pem", pem("CERTIFICATE") + pem("EC PRIVATE KEY")],
    ["deploy", pem("OPENSSH PRIVATE KEY")],
    ["test/robot.json", JSON.stringify({ type: "service_account", private_key: "k" })],
    ["notes.txt", `mine is ${TOKEN}`],
    [".git/config", '[remote "origin"]\n\turl = https://me:swordfish@github.com/a/b.git\n'],
  ])("%s is secret (%#)", (name, text) => expect(isSecret(name, text)).toBe(true));

  test("a secret name counts when the file is missing, huge or a pipe, but not on a folder", () => {
    const root = folder();
    execFileSync("mkfifo", [join(root, "pipe.env"), join(root, "pipe")]);
    truncateSync(put("huge.env", "", root), 1e7);
    mkdirSync(join(root, ".env"));
    const names = ["missing.env", "huge.env", "pipe.env", "pipe", ".env"];
    expect(names.map((name) => holdsSecrets(join(root, name)))).toEqual([true, true, true, false, false]);
    expect(withoutSecrets(join(root, "pipe.env"))).toBeUndefined();
  });
});

describe("the copy without secrets", () => {
  test("keeps harmless values, and drops comments", () => {
    const text = `# old ${TOKEN}\nexport PORT=3000 # ${PASSWORD}\nKEY="${pem("PRIVATE KEY")}"\nDOOR=open sesame\n`;
    const copy = withoutSecrets(put(".env", text)) ?? "";
    expect(copy).toBe(`export PORT=3000\nKEY=${STAND_IN}\nDOOR=${STAND_IN}\n`);
    expect(isSecret(".env", copy)).toBe(false);
  });

  test("leaves git a config that it can read, with addresses but no logins", () => {
    const text = `[remote "origin"]\n\turl = https://${TOKEN}@github.com/a/b.git\n[http]\n\textraheader = X-Door: swordfish\n[credential]\n\thelper = "!echo password=swordfish"\n[url "https://me:swordfish@a.test/"]\n\tinsteadOf = a:\n`;
    const copy = put("copy", withoutSecrets(put(".git/config", text)) ?? "");
    expect(execFileSync("git", ["config", "--file", copy, "--list"], { encoding: "utf8" }).trim().split("\n")).toEqual([
      "remote.origin.url=https://github.com/a/b.git",
      `http.extraheader=${STAND_IN}`,
      `credential.helper=${STAND_IN}`,
      "url.https://a.test/.insteadof=a:",
    ]);
  });

  test.each([
    [".env", `KEY=-----BEGIN\n${BODY}==\n`],
    [".env", 'KEY="never closed\nPORT=1'],
    [".envrc", "source ~/keys"],
    ["server.key", pem("PRIVATE KEY")],
  ])("is not made of a %s that is not understood", (name, text) =>
    expect(withoutSecrets(put(name, text))).toBeUndefined(),
  );

  test("never holds a generated value, wherever it stands", () => {
    const root = folder();
    const pieces = [
      "A=",
      "NAME=",
      "URL=http://localhost/",
      "url = ",
      "[a]",
      "\n",
      "\n",
      '"',
      "'",
      "#",
      " ",
      "\\",
      "=",
      "@",
      TOKEN,
    ];
    fc.assert(
      fc.property(
        fc.constantFrom(".env", ".npmrc", ".gitconfig"),
        fc.array(fc.constantFrom(...pieces)),
        (name, parts) => {
          const text = parts.map((part) => (part === TOKEN ? `/${TOKEN}` : part)).join("");
          expect(withoutSecrets(put(name, text, root)) ?? "").not.toContain(TOKEN);
        },
      ),
      { numRuns: 500 },
    );
    expect(parseEnv(withoutSecrets(put(".env", `NAME=shop\nURL=http://localhost/${TOKEN}`, root)) ?? "")).toEqual({
      NAME: "shop",
      URL: STAND_IN,
    });
  });
});

test("values are known from subfolders and key files, but not stock passwords, examples or the stand-in", () => {
  const root = folder();
  put(
    "apps/api/.env",
    `DB_PASSWORD=${PASSWORD}\nA_SECRET=postgres123456\nB_KEY=${STAND_IN}\nC_KEY=shared0with0all`,
    root,
  );
  put("apps/api/.env.example", "C_KEY=shared0with0all\nD_KEY=only0in0the0example", root);
  put("deploy/host_key", pem("PRIVATE KEY"), root);
  put("deploy/secrets.yaml", "db:\n  password: 'other9fake3value'\n", root);
  const known = new KnownValues(root);
  const values = [
    PASSWORD,
    BODY,
    "other9fake3value",
    "postgres123456",
    STAND_IN,
    "shared0with0all",
    "only0in0the0example",
  ];
  expect(values.filter((value) => known.holdsCredential(`found ${value}`))).toEqual(values.slice(0, 3));
});

test("a question about a secret that an earlier conversation left says so, and gives the cure", () => {
  const reason = (name: string): string => reasonFor({ rule: "secrecy", cause: "secret", blame: { name, step: 2 } });
  expect(reason('file.read (store "default")')).toMatch(/An earlier conversation.*sluicegate approve --store default/);
  expect(reason("file.read-secret")).not.toContain("earlier");
});
