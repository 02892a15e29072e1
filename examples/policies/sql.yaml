# An agent that answers questions from a database and mails reports.
#   sluicegate proxy --policy sql.yaml --upstream https://api.openai.com --user-messages trusted --planner MODEL
# The planner grants what each request asks for. Without it, every mail waits for your yes.
version: 1
user: [you@company.example] # Change to your own address.
circle: ["*@company.example"] # Change to those who may see everything that the agent can query.

# Rename the tools and arguments to match yours. A tool that is not listed asks on every call.
tools:
  list_tables: { effect: read }
  describe_table: { effect: read, args: { table: content } }
  # Sluicegate does not parse SQL. Connect this tool as a role that can only SELECT, with no file or network functions.
  # If you cannot, give it the contract of execute_sql.
  run_read_only_query:
    effect: read # Rows are private and untrusted, since customers write some columns.
    args: { sql: content }
  execute_sql:
    effect: execute
    confirm: true # Asks every time, and shows the statement.
    args: { sql: target }
  send_email:
    effect: send
    args: { to: &person { role: destination, kind: email }, cc: *person, subject: content, body: content }
