import { expect, test } from "vitest";
import { runAudit } from "../../src/assurance/audit/report.ts";
import { textOf } from "../../src/assurance/audit/text.ts";
import { thisMachine } from "../../src/guard/workspace/client-files.ts";
import { folder, policyFile } from "../support/files.ts";

const audit = async (policy) => {
  const machine = { ...thisMachine(), cwd: folder() };
  const { report } = await runAudit({ paths: [policy], machine });
  const shared = report.findings.filter(({ kind }) => kind === "shared-host").map(({ subject }) => subject);
  return { shared, text: textOf(report, { machine, full: false, bold: String }).join("\n") };
};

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

test("audit flags Go's proxy and checksum database, unless the modules' hosts are listed", async () => {
  const egress = [
    { host: "proxy.golang.org", methods: ["GET"] },
    { host: "sum.golang.org", paths: ["/lookup/*"] },
    { host: "goproxy.io", paths: ["/github.com/*"] },
  ];
  expect((await audit(policyFile({ egress }))).shared).toEqual(["https://proxy.golang.org", "https://sum.golang.org"]);
});
