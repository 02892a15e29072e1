# yaml-language-server: $schema=../../schema/policy.schema.json
version: 1
user: [sam@example.com]
tools:
  notes_search:
    effect: read
    returns:
      format: json
      fields:
        "[*].id": { trust: trusted, kind: note }
  email_send:
    effect: send
    args: { to: { role: destination, kind: email }, subject: content, body: content }
    returns: { trust: trusted }
grants:
  - { tool: email_send, args: { to: sam@example.com } }
