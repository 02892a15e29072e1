# For each file in servers/, what that server really is. The name that a config gives it counts for nothing.
brave-search: ["npm:@brave/brave-search-mcp-server", "docker:mcp/brave-search", "command:brave-search-mcp-server"]
chrome-devtools: ["npm:chrome-devtools-mcp", "command:chrome-devtools-mcp"]
context7: ["npm:@upstash/context7-mcp", "url:https://mcp.context7.com/mcp", "command:context7-mcp"]
everything: ["npm:@modelcontextprotocol/server-everything", "docker:mcp/everything", "command:mcp-server-everything"]
filesystem: ["npm:@modelcontextprotocol/server-filesystem", "docker:mcp/filesystem", "command:mcp-server-filesystem"]
firecrawl: ["npm:firecrawl-mcp", "command:firecrawl-mcp"]
github:
  ["docker:ghcr.io/github/github-mcp-server", "url:https://api.githubcopilot.com/mcp", "command:github-mcp-server"]
memory: ["npm:@modelcontextprotocol/server-memory", "docker:mcp/memory", "command:mcp-server-memory"]
notion: ["npm:@notionhq/notion-mcp-server", "docker:mcp/notion", "command:notion-mcp-server"]
playwright: ["npm:@playwright/mcp", "docker:mcr.microsoft.com/playwright/mcp", "command:playwright-mcp"]
postgres: ["npm:@modelcontextprotocol/server-postgres", "docker:mcp/postgres", "command:mcp-server-postgres"]
resend: ["npm:resend-mcp", "command:resend-mcp"]
sequential-thinking:
  [
    "npm:@modelcontextprotocol/server-sequential-thinking",
    "docker:mcp/sequentialthinking",
    "command:mcp-server-sequential-thinking",
  ]
slack: ["npm:@modelcontextprotocol/server-slack", "docker:mcp/slack", "command:mcp-server-slack"]
supabase: ["npm:@supabase/mcp-server-supabase", "url:https://mcp.supabase.com/mcp", "command:mcp-server-supabase"]
