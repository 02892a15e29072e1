# Every built-in tool and shell command of a coding agent comes down to these. Grants in a policy name them.
name: built-in tools
words: { untrusted: "a web page or a file that a stranger wrote", private: "your code and files" }
tools:
  file.read: { effect: read, args: { path: &read { role: content, kind: path } } }
  # .env, keys and logins.
  file.read-secret: { effect: read, args: { path: *read }, returns: { readers: secret } }
  file.write: &write
    effect: write
    audience: user
    args: { path: { role: target, kind: path }, content: content }
    returns: &done { trust: trusted }
  # Files that make code run later or instruct an agent: CI workflows, git hooks, MCP config, AGENTS.md, .npmrc.
  file.configure: { <<: *write, configures: true }
  web.fetch: { effect: fetch, args: { url: { role: destination, kind: url } }, returns: { readers: public } }
  # The client's own search provider.
  web.search: { effect: fetch, audience: [web-search], args: { query: content }, returns: { readers: public } }
  # Any command in Sluicegate's sandbox. Its result is labelled as a read of the workspace is.
  project.sandboxed: &project { effect: execute, audience: user, args: { command: content } }
  # Tests, builds and linters with no sandbox. They run code that the agent can edit, and nothing holds it to the
  # audience given here, so a grant for it is a risk that the user accepts.
  project.unsandboxed: *project
  # Lets the sandbox see another project, or one file, until the conversation ends.
  sandbox.open:
    {
      effect: write,
      audience: user,
      store: false,
      args: { place: target, to: content, until: content, stops: content },
      returns: *done,
    }
  git.change: { effect: write, audience: user, args: { command: content } }
  git.fetch: { effect: fetch, args: { remote: { role: destination, kind: url }, command: content } }
  # What a push or a post holds is not in the command, so `data` stands for it.
  git.push: { effect: send, args: { remote: { role: destination, kind: url }, data: content } }
  forge.read: { effect: read, store: false, args: { command: content } }
  forge.post: { effect: send, args: { remote: { role: destination, kind: url }, data: content } }
  # Any other command, and any tool that we do not know.
  shell.run: { effect: execute, args: { command: target } }
  # To-do lists, questions to the user, and subagents, which share their parent's conversation.
  agent.note: { effect: read, store: false, returns: *done }
