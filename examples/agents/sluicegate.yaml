# yaml-language-server: $schema=../../schema/policy.schema.json
version: 1
user: [sam@example.com]
tools:
  notes_search:
    effect: read
  email_send:
    effect: send
    args: { to: { role: destination, kind: email }, body: content }
    returns: { trust: trusted }
