# An agent that reads your mail, sends replies, and books meetings.
#   sluicegate proxy --policy inbox.yaml --upstream https://api.openai.com --user-messages trusted --planner MODEL
# The planner grants what each request asks for. Without it, every change waits for your yes.
# If your agent pastes mail into user messages, use --user-messages untrusted.
version: 1
user: [you@company.example] # Change to your own address.
circle: ["*@company.example"] # Change to your domain. These people may see private data.
# Add this if the system prompt and the requests hold nothing private. A reply to an outsider asks less.
# prompts: public

# Rename the tools, arguments and fields to match yours. A tool that is not listed asks on every call.
tools:
  list_emails:
    effect: read
    returns: &emails
      format: json # The tool's message must be JSON, here [{ id, from, to, ... }].
      readers: { from: ["[*].from", "[*].to"] } # Whoever has a mail already may see it again.
      author: "[*].from"
      # Never list the subject or the body: strangers write them. Remove `from` if your server accepts forged senders.
      fields:
        "[*].id": { trust: trusted, kind: message }
        "[*].from": { trust: vouches, kind: email }
  search_emails:
    effect: read
    args: { from: { role: content, kind: email }, query: content }
    returns: *emails
  send_email:
    effect: send
    # Every argument that names a recipient must be a destination.
    args: { to: &person { role: destination, kind: email }, cc: *person, bcc: *person, subject: content, body: content }
  create_event:
    effect: write
    audience: user # And the guests. Remove this if others can read your calendar.
    store: calendar # Give a tool that reads the calendar this line too.
    args: { title: content, start: content, end: content, guests: *person }
  delete_email:
    effect: irreversible
    audience: user
    confirm: true # Asks every time.
    args: { id: { role: target, kind: message } }
