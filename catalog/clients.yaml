# For each client's own tools, what they do. Any other tool is `shell.run`.
claude-code:
  shell: [Bash, Monitor]
  read: [Read, NotebookRead, LSP]
  grep: [Grep]
  list: [Glob, LS, TaskOutput, BashOutput, CronList, ListAgents, ListMcpResources, ListMcpResourcesTool]
  agent: [Agent, Task, SendMessage]
  skill: [Skill]
  worktree: [EnterWorktree, ExitWorktree]
  resource: [ReadMcpResource, ReadMcpResourceTool]
  write: [Write, Edit, MultiEdit, NotebookEdit]
  fetch: [WebFetch]
  search: [WebSearch]
  note:
    - TodoWrite
    - TaskCreate
    - TaskGet
    - TaskList
    - TaskUpdate
    - TaskStop
    - KillShell
    - AskUserQuestion
    - EnterPlanMode
    - ExitPlanMode
    - ToolSearch
    - ScheduleWakeup
    - CronDelete
    - ReportFindings
# Without the namespace that Codex puts before some names.
codex:
  shell: [Bash]
  read: [view_image]
  list: [list_mcp_resources, list_mcp_resource_templates]
  agent:
    - spawn_agent
    - resume_agent
    - wait_agent
    - send_input
    - send_message
    - followup_task
    - interrupt_agent
    - close_agent
    - list_agents
  resource: [read_mcp_resource]
  patch: [apply_patch]
  note: [update_plan, request_user_input, sleep, get_goal, create_goal, update_goal, list_agent_models]
cursor:
  shell: [Shell]
  input: [WriteShellStdin]
  read: [Read]
  grep: [Grep]
  list: [Glob, List, LS, SemanticSearch, ReadLints, ListMcpResources]
  agent: [Task]
  resource: [FetchMcpResource]
  write: [Write, Edit, StrReplace, Delete, EditNotebook]
  fetch: [Fetch, WebFetch]
  search: [WebSearch]
  note: [TodoWrite, AskQuestion]
gemini:
  shell: [run_shell_command]
  read: [read_file]
  read-many: [read_many_files]
  grep: [grep_search, search_file_content]
  list:
    - list_directory
    - glob
    - activate_skill
    - get_internal_docs
    - list_background_processes
    - read_background_output
    - list_mcp_resources
  agent: [invoke_agent, codebase_investigator]
  resource: [read_mcp_resource]
  write: [write_file, replace]
  browse: [web_fetch]
  search: [google_web_search]
  note:
    - write_todos
    - ask_user
    - enter_plan_mode
    - exit_plan_mode
    - update_topic
    - complete_task
    - tracker_create_task
    - tracker_update_task
    - tracker_get_task
    - tracker_list_tasks
    - tracker_add_dependency
    - tracker_visualize
