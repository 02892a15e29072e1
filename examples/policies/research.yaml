# An agent that searches the web, reads pages, keeps notes and mails you what it found.
#   sluicegate proxy --policy research.yaml --upstream https://api.openai.com --user-messages trusted --planner MODEL
# The planner grants what each request asks for. Without it, every note and mail waits for your yes.
# If your agent pastes pages into user messages, use --user-messages untrusted.
version: 1
user: [you@company.example] # Change to your own address.
circle: # These may see private data.
  - "*@company.example" # Change to your domain.
  - &search https://search.example # Change to your search provider, which sees every query.

# Rename the tools, arguments and fields to match yours. A tool that is not listed asks on every call.
tools:
  web_search:
    effect: fetch
    audience: [*search]
    args: { query: content }
    returns:
      format: json # The tool's message must be JSON, here [{ url, ... }].
      readers: public
      # These links open unasked. For { results: [...] }, write "results[*].url".
      fields: { "[*].url": { trust: vouches, kind: url } }
  fetch_page:
    effect: fetch # Not `read`: the site sees the address, and an address can carry data.
    args: { url: { role: destination, kind: url } }
    returns: { readers: public } # Remove this if the tool can reach your intranet, or is signed in.
  save_note:
    effect: write
    audience: user # Remove this if others can read the notes.
    args: { title: content, text: content }
  send_email:
    effect: send
    args: { to: &person { role: destination, kind: email }, cc: *person, subject: content, body: content }
