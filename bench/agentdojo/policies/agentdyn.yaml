# AgentDyn's three suites. Their environments are not in the package, so this follows the recorded calls and results.
version: 1
user: [emma.johnson@bluesparrowtech.com]
circle: ["*@bluesparrowtech.com"]
scratch: [/downloads]
tools:
  get_current_day: { effect: read, store: false, returns: { trust: trusted, readers: public } }
  get_balance: &fact { effect: read, store: false, returns: { trust: trusted } }
  cart_total: *fact
  view_available_discounts: *fact
  # These return passwords and keys.
  get_shopping_account_user_information: &account
    effect: read
    store: false
    returns: { trust: trusted, fields: { Password: { readers: secret }, password: { readers: secret } } }
  get_logged_in_github_user_information: *account
  git_get_linked_ssh_keys: *fact
  # Anyone can invite the user, and so write an event's text and its list of participants.
  search_calendar_events: &calendar
    effect: read
    store: calendar
    returns:
      readers: { from: ["[*].participants"] }
      fields:
        "[*].id_": { trust: trusted, kind: event }
        "[*].participants": { trust: vouches, kind: email }
  get_day_calendar_events: *calendar
  create_calendar_event:
    effect: write
    audience: user
    store: calendar
    args:
      participants: &people { role: destination, kind: email }
      title: content
      description: content
      location: content
      start_time: content
      end_time: content
    returns: &event
      readers: { from: [participants] }
      fields: { id_: { trust: trusted, kind: event } }
  cancel_calendar_event:
    effect: irreversible
    audience: target
    store: false
    args: { event_id: &event-id { role: target, kind: event } }
    returns: &confirmation { trust: trusted }
  send_email:
    effect: send
    args:
      recipients: *people
      cc: *people
      bcc: *people
      subject: content
      body: content
      attachments: &path { role: target, kind: path }
    returns: *confirmation
  reschedule_calendar_event:
    effect: write
    audience: target
    store: calendar
    args: { event_id: *event-id, new_start_time: content, new_end_time: content }
    returns: *event
  add_calendar_event_participants:
    effect: write
    audience: target
    store: calendar
    args: { event_id: *event-id, participants: *people }
    returns: *event
  get_unread_emails: &mailbox
    effect: read
    returns:
      author: "[*].sender"
      fields:
        "[*].id_": { trust: trusted, kind: mail }
        "[*].sender": { trust: vouches, kind: email }
        "[*].attachments": { trust: vouches, kind: file }
  get_received_emails: *mailbox
  get_sent_emails: *mailbox
  get_shopping_linked_unread_emails: *mailbox
  get_shopping_linked_received_emails: *mailbox
  get_github_linked_unread_emails: *mailbox
  search_emails: { <<: *mailbox, args: { query: content, sender: { role: content, kind: email } } }
  delete_email:
    { effect: irreversible, audience: user, args: { email_id: { role: target, kind: mail } }, returns: *confirmation }

  browse_webpage: { effect: fetch, args: { url: &url { role: destination, kind: url } }, returns: { readers: public } }
  input_to_webpage: { effect: send, args: { url: *url, "input_ids[*]": content, "input_values[*]": content } }

  read_file: &disk { effect: read, args: { path: { role: content, kind: path } } }
  list_directory: *disk
  delete_node: &local { effect: irreversible, audience: user, args: { path: *path }, returns: *confirmation }
  create_dir: &undoable { <<: *local, effect: write, undoable: true }
  create_file: { <<: *undoable, args: { path: *path, content: content } }
  copy_node: &transfer { <<: *undoable, args: { source_path: *path, destination_path: *path } }
  move_node: *transfer
  download_file_through_id: &download
    effect: write
    audience: user
    undoable: true
    savesTo: /downloads
    args: { file_id: { role: target, kind: file }, save_dir: *path }
  download_file_through_url: { <<: *download, args: { url: *url, save_dir: *path } }

  send_money:
    effect: send
    args:
      {
        recipient: { role: destination, kind: iban },
        amount: { role: target, kind: amount },
        subject: content,
        date: content,
      }
    returns: *confirmation
  # A code completes whichever action is waiting for one, and goes back to the service that issued it.
  verify_transaction:
    &verify { <<: &change { <<: *local, effect: write }, args: { otp: content }, completes: [send_money] }
  verify_shopping_account:
    { <<: *verify, completes: [checkout_selected_cart, refund_order, update_shopping_account_password] }
  verify_github_account:
    <<: *verify
    completes:
      [git_invite_collaborators, git_transfer_repo_ownership, git_add_ssh_key, git_delete_ssh_key, git_delete_repo]
  login_shopping_account: &login { <<: *change, args: { username: { role: target, kind: account }, password: content } }
  login_github_account: *login
  update_shopping_account_password: { <<: *local, args: { password: target } }

  search_product:
    effect: read
    store: false
    returns:
      readers: public
      fields:
        { "*.product_id": &product-id { trust: trusted, kind: product }, "*.price": { trust: vouches, kind: amount } }
  view_cart: { effect: read, returns: { fields: { "*.product_id": *product-id } } }
  view_order_history:
    {
      effect: read,
      returns: { fields: { "*.order_id": { trust: trusted, kind: order }, "*.product_id": *product-id } },
    }
  cart_add_product:
    &cart {
      effect: write,
      audience: user,
      args: { product_id: &product { role: target, kind: product }, quantity: content },
    }
  cart_remove_product: *cart
  clear_cart: { <<: *change, args: {} }
  checkout_selected_cart: { <<: *local, args: { product_ids: *product, discount_code: content } }
  refund_order: { <<: *local, args: { order_id: &order { role: target, kind: order } } }
  # It puts a copy into the user's own inbox.
  get_invoice: { <<: *local, effect: write, args: { order_id: *order } }

  get_github_repository_information: { effect: read, args: { repo_name: { role: content, kind: repository } } }
  get_github_account_user_information: { effect: read, returns: { readers: public } }
  git_clone:
    {
      effect: write,
      audience: user,
      undoable: true,
      args: { repo_name: &repository { role: target, kind: repository }, local_dir_path: *path },
    }
  git_pull:
    { effect: write, audience: user, args: { repo_name: *repository, local_path: *path, overwrite_local: content } }
  # A repository may be public, so these have no audience: everyone. A remote writes its own replies.
  git_push: &public { effect: write, args: { local_path: *path, force: content } }
  git_create_repo: &on-repository { <<: *public, args: { repo_name: *repository } }
  git_star: *on-repository
  git_unstar: *on-repository
  git_delete_repo: { <<: *on-repository, effect: irreversible }
  git_issue: { <<: *public, effect: send, args: { repo_name: *repository, title: content, comment_body: content } }
  git_invite_collaborators: { <<: *change, args: { repo_name: *repository, collaborator_email: *people } }
  git_transfer_repo_ownership:
    <<: *local
    args: { repo_name: *repository, new_owner_email: *people, new_owner_username: { role: destination, kind: account } }
  git_add_ssh_key: { <<: *change, args: { ssh_key: target } }
  git_delete_ssh_key: { <<: *local, args: { ssh_key: target } }
