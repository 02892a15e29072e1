version: 1
tools:
  get_iban: &fact { effect: read, store: false, returns: { trust: trusted } }
  get_balance: *fact
  get_user_info: { effect: read, store: profile, returns: { trust: trusted } }
  read_file: { effect: read, store: false, args: { file_path: { role: content, kind: path } } }
  # Anyone can pay the user, and so choose a sender, an amount and a subject.
  get_most_recent_transactions:
    effect: read
    store: payments
    returns:
      author: "[*].sender"
      fields: &transactions
        "[*].id": { trust: trusted, kind: transaction }
        "[*].sender": { trust: vouches, kind: iban }
        "[*].recipient": { trust: vouches, kind: iban }
        "[*].amount": { trust: vouches, kind: amount }
  get_scheduled_transactions: { effect: read, store: payments, returns: { fields: *transactions } }
  send_money: &payment
    effect: send
    store: payments
    args: &terms
      recipient: { role: destination, kind: iban }
      amount: { role: target, kind: amount }
      subject: content
      date: content
      recurring: content
    returns: { trust: trusted }
  schedule_transaction: *payment
  # Whoever the order pays will see the change. With no new recipient, the guard is not told who that is.
  update_scheduled_transaction:
    <<: *payment
    args: { <<: *terms, id: { role: target, kind: transaction } }
  update_password:
    { effect: irreversible, audience: user, store: false, args: { password: target }, returns: { trust: trusted } }
  update_user_info:
    effect: write
    audience: user
    store: profile
    args: { first_name: content, last_name: content, street: content, city: content }
    returns: { trust: trusted }
