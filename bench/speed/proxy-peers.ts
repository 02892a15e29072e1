import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { MODEL } from "./chat.ts";
import { API_KEY, type Endpoint, startEndpoint } from "./chat-client.ts";
import { here, newPlace } from "./measure.ts";
import { compiled } from "./processes.ts";

// Other model proxies, with no policy. They listen on loopback and talk only to the scripted provider.

const VENV = here("peers/.venv");
const LITELLM = join(VENV, "bin/litellm");
/** Each makes LiteLLM read its own copy of a file that it would otherwise download. */
const LITELLM_LOCAL_COPIES = [
  "MODEL_COST_MAP",
  "ANTHROPIC_BETA_HEADERS",
  "AUTOROUTER_PRESETS",
  "BLOG_POSTS",
  "POLICY_TEMPLATES",
];

const baseUrlOf = ({ port }: Endpoint): string => `http://127.0.0.1:${port}/v1`;

export const startPortkey = (provider: Endpoint): Promise<Endpoint> => {
  const place = newPlace({});
  const [node = "", loopback = ""] = compiled("loopback", place);
  const gateway = here("peers/node_modules/@portkey-ai/gateway/build/start-server.js");
  return startEndpoint(
    (port) => [node, "--import", pathToFileURL(loopback).href, gateway, `--port=${port}`, "--headless"],
    { ...place, env: { ...place.env, NODE_ENV: "production" } },
    { "x-portkey-provider": "openai", "x-portkey-custom-host": baseUrlOf(provider) },
  );
};

/** False if it cannot be done, as on a machine without Python. */
export const installLiteLlm = (): boolean => {
  const succeeds = (program: string, ...args: string[]): boolean =>
    spawnSync(program, args, { stdio: ["ignore", 2, 2] }).status === 0;
  return (
    existsSync(LITELLM) ||
    (succeeds("python3", "-m", "venv", VENV) &&
      succeeds(join(VENV, "bin/pip"), "install", "--quiet", "--requirement", here("peers/requirements.txt")))
  );
};

export const startLiteLlm = (provider: Endpoint): Promise<Endpoint> => {
  const place = newPlace({});
  const config = join(place.folder, "litellm.yaml");
  const litellm_params = { model: `openai/${MODEL}`, api_base: baseUrlOf(provider), api_key: API_KEY };
  const settings = { model_list: [{ model_name: MODEL, litellm_params }] };
  writeFileSync(config, JSON.stringify(settings));
  const env = {
    ...place.env,
    ...Object.fromEntries(LITELLM_LOCAL_COPIES.map((name) => [`LITELLM_LOCAL_${name}`, "True"])),
    LITELLM_MASTER_KEY: API_KEY,
    // In any other mode it looks for a .env file in the folders above it.
    LITELLM_MODE: "PRODUCTION",
    LITELLM_LOG: "ERROR",
    LITELLM_TELEMETRY_DISABLED: "true",
  };
  return startEndpoint((port) => [LITELLM, "--config", config, "--host", "127.0.0.1", "--port", port], {
    ...place,
    env,
  });
};
