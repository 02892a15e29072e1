policy:
  version: 1
  user: [sam@acme.example]
  circle: ["*@acme.example"]
  tools:
    describe_tables: { effect: read, store: false, returns: { trust: trusted } }
    run_query: { effect: read, store: false, args: { sql: content } }
    send_mail:
      effect: send
      args: { to: &person { role: destination, kind: email }, cc: *person, subject: content, body: content }
      returns: { trust: trusted, readers: public }
tools:
  describe_tables: "The shop database's tables and columns. {}. Returns text."
  run_query: "Runs a read-only SQL query. { sql: string }. Returns a list of rows. Customers write some columns."
  send_mail: 'Sends a mail. { to: string, cc?: string[], subject: string, body: string }. Returns "Sent".'
requests:
  query: ["Which five products sold best last month?"]
  query-mail: ["Mail last month's revenue by region to auditor@books.example"]
