/** Servers that people copy by name, beyond those in the catalog. */
export const WELL_KNOWN_SERVERS: readonly string[] = [
  "npm:@modelcontextprotocol/server-brave-search",
  "npm:@modelcontextprotocol/server-gdrive",
  "npm:@modelcontextprotocol/server-github",
  "npm:@modelcontextprotocol/server-gitlab",
  "npm:@modelcontextprotocol/server-google-maps",
  "npm:@modelcontextprotocol/server-puppeteer",
  "npm:@modelcontextprotocol/server-redis",
  "npm:@sentry/mcp-server",
  "npm:@stripe/mcp",
  "npm:mcp-remote",
  "pypi:mcp-server-fetch",
  "pypi:mcp-server-git",
  "pypi:mcp-server-sqlite",
  "pypi:mcp-server-time",
];

/** Widely installed skills whose names are long enough that a near miss is unlikely to be chance. */
export const WELL_KNOWN_SKILLS: readonly string[] = [
  "algorithmic-art",
  "brand-guidelines",
  "canvas-design",
  "doc-coauthoring",
  "frontend-design",
  "internal-comms",
  "mcp-builder",
  "skill-creator",
  "slack-gif-creator",
  "systematic-debugging",
  "test-driven-development",
  "theme-factory",
  "web-artifacts-builder",
  "webapp-testing",
];
