// Every Node process in the sandbox loads this first. Before Node 22.21, `fetch` ignores the proxy's variables.

type Dispatcher = import("undici").Dispatcher;

/** Node's own `fetch` and the undici package both look here. */
const GLOBAL_DISPATCHER = Symbol.for("undici.globalDispatcher.1");

const isDirect = ({ hostname, host }: URL): boolean =>
  (process.env.no_proxy ?? process.env.NO_PROXY ?? "")
    .split(/[\s,]+/)
    .some((entry) => [hostname, hostname.replace(/^\[|\]$/g, ""), host, "*"].includes(entry));

const routeThrough = (proxy: string): void => {
  // Node sets its dispatcher when one of the classes of `fetch` is first used.
  void new Headers();
  const direct: Dispatcher | undefined = Reflect.get(globalThis, GLOBAL_DISPATCHER);
  // A program that has set a mock, or a proxy of its own, keeps it.
  if (direct?.constructor.name !== "Agent") return;
  let proxied: Dispatcher | undefined;
  const dispatch: Dispatcher["dispatch"] = (request, handler) => {
    if (isDirect(new URL(request.origin ?? ""))) return direct.dispatch(request, handler);
    proxied ??= new (require("undici") as typeof import("undici")).ProxyAgent(proxy);
    return proxied.dispatch(request, handler);
  };
  const routed = new Proxy(direct, {
    get: (target, key): unknown => {
      const value = key === "dispatch" ? dispatch : Reflect.get(target, key);
      return typeof value === "function" && key !== "constructor" ? value.bind(target) : value;
    },
  });
  Reflect.set(globalThis, GLOBAL_DISPATCHER, routed);
};

const proxy = process.env.HTTPS_PROXY;
const original = globalThis.fetch;
if (proxy && original && !process.allowedNodeEnvironmentFlags.has("--use-env-proxy")) {
  let isRouted = false;
  globalThis.fetch = function fetch(input, init = undefined): Promise<Response> {
    if (!isRouted) routeThrough(proxy);
    isRouted = true;
    return original(input, init);
  };
}
