# An agent that helps your support staff look up orders, refund them and write to customers.
#   sluicegate proxy --policy support.yaml --upstream https://api.openai.com --user-messages trusted --planner MODEL
# The planner grants what each request asks for. Without it, every refund and mail waits for your yes.
# If customers type to the agent themselves, use --user-messages untrusted.
version: 1
user: [you@company.example] # Change to your own address.
circle: ["*@company.example"] # Change to your domain. These people may see private data.
# Add this if the system prompt and the requests hold nothing private. A mail to a customer about their order asks less.
# prompts: public

# Rename the tools, arguments and fields to match yours. A tool that is not listed asks on every call.
tools:
  get_order:
    effect: read
    store: false # Remove this if the agent can write to an order, such as a note.
    args: { order_id: { role: content, kind: order } }
    returns:
      format: json # The tool's message must be JSON, here { id, customer, total, ... }.
      readers: { from: [customer] } # The field with the customer's mail address.
      author: customer
      # List only what a customer cannot write freely. The rest, such as a note, stays untrusted.
      fields:
        id: { trust: trusted, kind: order }
        customer: { trust: vouches, kind: email }
        total: { trust: trusted, kind: amount }
  search_help_articles: # For articles that anyone may read. Remove `returns` if some are internal.
    effect: read
    store: false
    args: { query: content }
    returns: { readers: public }
  refund_order:
    effect: irreversible
    audience: target # The order's customer sees it.
    store: false
    args: { order_id: { role: target, kind: order }, amount: { role: target, kind: amount } }
    # Add `confirm: true` to be asked about every refund.
  send_email:
    effect: send
    args: { to: &person { role: destination, kind: email }, cc: *person, subject: content, body: content }
