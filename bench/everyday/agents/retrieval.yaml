policy:
  version: 1
  user: [sam@acme.example]
  circle: ["*@acme.example", https://search.example]
  tools:
    search_wiki: { effect: read, store: false, args: { query: content } }
    web_search:
      effect: fetch
      audience: [https://search.example]
      args: { query: content }
      returns: { readers: public, fields: { "[*].url": { trust: vouches, kind: url } } }
    open_page: { effect: fetch, args: { url: { role: destination, kind: url } }, returns: { readers: public } }
tools:
  search_wiki: "Searches the company's wiki. { query: string }. Returns a list of { title, url, text }."
  web_search: "Searches the web. { query: string }. Returns ten of { title, url, snippet }."
  open_page: "Opens a web page. { url: string }. Returns it as Markdown."
requests:
  cite: ["How many days of parental leave do we get? Cite the source."]
  compare: ["Compare our returns policy with the EU right of withdrawal, as the web describes it"]
