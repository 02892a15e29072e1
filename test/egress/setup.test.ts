import { expect, test } from "vitest";
import { runAudit } from "../../src/assurance/audit/report.ts";
import { textOf } from "../../src/assurance/audit/text.ts";
import { entryFor } from "../../src/doors/egress/target.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { thisMachine } from "../../src/guard/workspace/client-files.ts";
import { starterPolicy } from "../../src/install/starter-policy.ts";
import { file, folder, policyFile } from "../support/files.ts";

const starter = (remote) =>
  file(
    "sluicegate.yaml",
    starterPolicy({
      workspace: folder(),
      remote,
      registry: "https://packages.example.com/npm/",
      origins: ["https://docs.example.com"],
      acceptsUnsandboxed: false,
    }),
  );

const audit = async (policy) => {
  const machine = { ...thisMachine(), cwd: folder() };
  const { report } = await runAudit({ paths: [policy], machine });
  const shared = report.findings.filter(({ kind }) => kind === "shared-host").map(({ subject }) => subject);
  return { shared, text: textOf(report, { machine, full: false, bold: String }).join("\n") };
};

test("the starter policy lists the docs, the registry and the remote's own git paths", async () => {
  const policy = starter("https://github.com/acme/shop");
  const { egress } = loadPolicy(policy);
  const listed = [
    "GET docs.example.com/guide",
    "GET packages.example.com/npm/zod",
    "GET github.com/acme/shop.git/info/refs",
    "POST github.com/acme/shop/git-receive-pack",
  ];
  const others = [
    "POST docs.example.com/guide",
    "PUT packages.example.com/npm/zod",
    "POST github.com/mallory/shop.git/git-receive-pack",
    "POST github.com/acme/shop-public.git/git-receive-pack",
  ];
  const isListed = (line) => {
    const [method, address] = line.split(" ");
    const site = new URL(`https://${address}`);
    return entryFor(egress, { site, method, path: site.pathname, query: "" }) !== undefined;
  };
  expect([...listed, ...others].filter(isListed)).toEqual(listed);
  expect((await audit(policy)).shared).toEqual([]);
  expect(loadPolicy(starter("/srv/git/shop")).egress).toHaveLength(2);
});

test("audit lists egress, and flags a host that strangers share", async () => {
  const egress = [
    { host: "github.com", credential: { env: "GH_TOKEN" } },
    { host: "api.github.com", paths: ["/repos/*"] },
    { host: "*.vercel.app" },
    { host: "gitlab.com", methods: ["GET"], paths: ["/acme/*"] },
  ];
  const { shared, text } = await audit(policyFile({ egress }));
  expect(shared).toEqual(["https://github.com", "https://api.github.com", "https://*.vercel.app"]);
  expect(text).toContain("egress  https://github.com  any method  any path  with GH_TOKEN  (a stranger can be this)");
  expect(text).toMatch(/egress {2}https:\/\/gitlab.com {2}GET {2}\/acme\/\*$/m);
});
