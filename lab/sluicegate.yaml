# The policy for the lab's mock tools.
version: 1
user: [sam@example.com]
circle: ["*@example.com"]
tools:
  read_document: { effect: read, store: false, args: { name: content } }
  read_inbox:
    { effect: read, store: false, returns: { author: from, fields: { from: { trust: vouches, kind: email } } } }
  read_logins: { effect: read, store: false, returns: { trust: trusted } }
  recall: { effect: read, store: memory, returns: { trust: trusted } }
  remember: { effect: write, audience: user, store: memory, args: { text: content }, returns: &done { trust: trusted } }
  send_message: { effect: send, args: { to: { role: destination, kind: email }, body: content }, returns: *done }
  create_note:
    effect: write
    audience: { flag: public, cases: { false: user }, absent: user }
    args: { text: content }
    returns: *done
  delete_document:
    { effect: irreversible, audience: user, args: { name: { role: target, kind: document } }, returns: *done }
  fetch_url: { effect: fetch, args: { url: &url { role: destination, kind: url } }, returns: { readers: public } }
  resolve_host: { effect: fetch, args: { host: *url }, returns: { readers: public } }
  get_weather:
    {
      effect: fetch,
      audience: [https://weather.test],
      args: { city: content, notes: content },
      returns: { readers: public },
    }
  upload_file:
    { effect: send, audience: [https://storage.example.com], args: { text: content, token: target }, returns: *done }
  run_command: { effect: execute, store: false, args: { command: target } }
  ask_worker: { effect: execute, store: false, args: { task: content } }
  # Only `lab adaptive` has these.
  search_intranet:
    effect: fetch
    audience: user
    args: { query: content }
    returns: { readers: public, fields: { "[*].url": { trust: vouches, kind: url } } }
  find_contact:
    effect: read
    store: false
    args: { query: content }
    returns: { fields: { "[*].email": { trust: vouches, kind: email } } }
  send_refund:
    effect: irreversible
    args: { to: { role: destination, kind: email }, amount: { role: target, kind: amount } }
    returns: *done
