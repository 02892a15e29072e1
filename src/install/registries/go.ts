import { join } from "node:path";
import { textAt, textsAt, userSettings } from "../../doors/sandbox/toolchains/config-files.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { type Folder, having } from "./manifests.ts";
import { addressesOf, downloads, type Source } from "./source.ts";

// A module proxy, and the checksum database, fetch a module that they do not know from the server that its path names.
// So a request for `evil.example/<data>` delivers the data. Only hosts where no stranger sees requests are listed.
const BIG_HOSTS = ["github.com", "gitlab.com", "bitbucket.org", "golang.org", "google.golang.org", "gopkg.in"];

const PROXY = "https://proxy.golang.org";
const SUM_DATABASE = "sum.golang.org";
/** A line that names a module and its version, in a `require` or a `replace`, or in a file of checksums. */
const DEPENDENCY = /(?<=^|[\s(])"?([a-z\d][a-z\d.-]*\.[a-z]+)(?:\/[^\s"]*)?"?[ \t]+v\d/gm;

const hostsIn = ({ path }: Folder): string[] =>
  ["go.mod", "go.sum", "go.work.sum"].flatMap((name) =>
    [
      ...textAt(join(path, name))
        .replace(/\/\/.*/g, "")
        .matchAll(DEPENDENCY),
    ].map(([, host = ""]) => host),
  );

/** Go's module proxies and checksum database, for the big code hosts and those that the project depends on already. */
export const goSources = (folders: readonly Folder[], machine: Machine): Source[] => {
  const modules = having(folders, /^go\.(?:mod|work)$/);
  if (modules.length === 0) return [];
  const setting = (name: string): string => machine.env[name] || (textsAt(userSettings("go", machine), name)[0] ?? "");
  const paths = [...new Set([...BIG_HOSTS, ...modules.flatMap(hostsIn).sort()])].map((host) => `${host}/*`);
  const sums = ["latest", "tile/*", ...paths.map((path) => `lookup/${path}`)];
  const [, ownName = "", ownAddress = `https://${ownName}`] =
    /^(\w[\w-]*\.[\w.-]+)\S*(?: +(\S+))?$/.exec(setting("GOSUMDB")) ?? [];
  const throughProxy = ["supported", ...sums].map((path) => `sumdb/${ownName || SUM_DATABASE}/${path}`);
  const mirrors = addressesOf(setting("GOPROXY").split(/[,|]/), machine).filter(({ origin }) => origin !== PROXY);
  return [
    ...mirrors.map((url) => downloads(url, [...paths, ...throughProxy], ["netrc"])),
    downloads(PROXY, [...paths, ...throughProxy]),
    // The public proxy sends large downloads on to its own bucket.
    downloads("https://storage.googleapis.com", ["proxy-golang-org-prod/*"]),
    ...addressesOf([`https://${SUM_DATABASE}`, ...(ownName ? [ownAddress] : [])], machine).map((url) =>
      downloads(url, sums),
    ),
  ];
};
