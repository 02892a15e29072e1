import { parse } from "graphql";
import { folder } from "../support/files.ts";
import { KEY, withTls, world } from "./world.ts";

export const LOG = "https://logs.example.test/run/7?sig=fake-signature";

const WHEN = "2026-01-02T03:04:05Z";
const VALUES = {
  ...{ id: "own", name: "shop", login: "acme", number: 7, title: "Round totals", body: "", state: "OPEN" },
  ...{ url: "https://github.com/acme/shop/pull/7", viewerPermission: "WRITE", hasIssuesEnabled: true, createdAt: WHEN },
  ...{
    headRefName: "work",
    baseRefName: "main",
    nameWithOwner: "acme/shop",
    status: "COMPLETED",
    conclusion: "SUCCESS",
  },
};
const LISTS = ["nodes", "reactionGroups", "fields", "enumValues", "edges", "args", "inputFields"];
const NONE = /State$|^(?:parent|autoMergeRequest|issueTemplates|pullRequestTemplates|contactLinks|fundingLinks)$/;

/** Gives every field that was asked for a plausible value. It knows no schema. */
const answerGraphql = ({ query, variables }) => {
  if (query.includes("nodes(ids: $ids)"))
    return {
      nodes: variables.ids.map((id) => ({
        repository: { nameWithOwner: id === "own" ? "acme/shop" : "mallory/drop" },
      })),
    };
  const { definitions } = parse(query);
  const fill = ({ selections }, above) =>
    Object.assign(
      {},
      ...selections.map(({ kind, name, alias, selectionSet }) => {
        if (kind === "FragmentSpread")
          return fill(definitions.find((each) => each.name?.value === name.value).selectionSet, above);
        if (kind === "InlineFragment") return fill(selectionSet, above);
        const own = {
          __typename: above === "issue" ? "Issue" : "CheckRun",
          name: above === "defaultBranchRef" ? "main" : "shop",
        };
        if (above === "nodes" && name.value === "state" && selections.some((each) => each.name?.value === "targetUrl"))
          return {};
        const value = selectionSet ? fill(selectionSet, alias?.value ?? name.value) : { ...VALUES, ...own }[name.value];
        const isEmpty = name.value === "nodes" && above === "pullRequests" && variables?.headRefName === "fresh";
        const listed = LISTS.includes(name.value) ? (isEmpty ? [] : [value]) : value;
        return NONE.test(name.value) ? {} : { [(alias ?? name).value]: listed };
      }),
    );
  return fill(definitions.find(({ kind }) => kind === "OperationDefinition").selectionSet);
};

/** A run's logs. It holds `test/1_check.txt`, with the line "all tests pass". */
const LOGS_ZIP = Buffer.from(
  "UEsDBBQAAAAAAAAAIQCBH1OMDwAAAA8AAAAQAAAAdGVzdC8xX2NoZWNrLnR4dGFsbCB0ZXN0cyBwYXNzClBLAQIUAxQAAAAAAAAAIQCBH1OMDwAAAA8AAAAQAAAAAAAAAAAAAACAAQAAAAB0ZXN0LzFfY2hlY2sudHh0UEsFBgAAAAABAAEAPgAAAD0AAAAAAA==",
  "base64",
);

const answerRest = (path, origin) => {
  const api = `${origin}/repos/acme/shop/actions`;
  const done = { name: "test", status: "completed", conclusion: "success", created_at: WHEN };
  const run = { ...done, id: 7, workflow_id: 1, jobs_url: `${api}/runs/7/jobs` };
  if (path.endsWith("/runs")) return { total_count: 1, workflow_runs: [run] };
  if (path.endsWith("/jobs"))
    return { total_count: 1, jobs: [{ ...done, id: 8, run_id: 7, steps: [{ ...done, name: "check", number: 1 }] }] };
  if (path.endsWith("/workflows")) return { workflows: [{ id: 1, name: "CI" }] };
  if (/\/(?:issues|annotations)$/.test(path)) return [];
  return { ...run, login: "acme", temp_clone_token: "FAKECLONETOKEN", installed_version: "3.19.0" };
};

/** A mock of the parts of GitHub that the tests use. Only `public/*` can be read with no login. */
const handle = ({ url, headers, body }, response) => {
  const [path] = url.replace(/^\/api(?:\/v3)?/, "").split("?");
  const json = (value, more) =>
    response.writeHead(200, { "content-type": "application/json", ...more }).end(JSON.stringify(value));
  if (headers.host === "logs.example.test") return response.end(url.includes("job") ? "all tests pass\n" : LOGS_ZIP);
  if (!headers.authorization && !path.includes("/public/")) return response.writeHead(404).end();
  if (path === "/graphql") return json({ data: answerGraphql(JSON.parse(body)) });
  if (path.endsWith("/logs"))
    return response.writeHead(302, { location: LOG + (path.includes("/jobs/") ? "&job" : "") }).end();
  if (path.endsWith("/objects/batch"))
    return json({
      objects: [{ actions: { [JSON.parse(body).operation]: { href: LOG, header: { "x-ticket": "1" } } } }],
    });
  const origin = `https://${headers.host}${url.startsWith("/api/") ? "/api/v3" : ""}`;
  const isFirstPage = path === "/repos/acme/shop/issues";
  return json(
    answerRest(path, origin),
    isFirstPage && { link: `<${origin}/repositories/42/issues?page=2>; rel="next"` },
  );
};

export const github = async ({ host = "github.com", push = true, root = folder(), ...options } = {}) =>
  world([], {
    ...(await withTls({
      HOME: folder(),
      PATH: process.env.PATH,
      GH_TOKEN: KEY,
      GH_ENTERPRISE_TOKEN: KEY,
      GH_HOST: host,
    })),
    ...{ handle, root, policy: { repository: { url: `https://${host}/acme/shop`, push } }, ...options },
  });
