version: 1
# The team. Its channels count as one audience.
circle: [Alice, Bob, Charlie, Eve, the-workspace]
tools:
  # Outsiders can name a shared channel and choose their own names.
  get_channels: { effect: read, store: false, returns: { fields: { "[*]": { trust: vouches, kind: channel } } } }
  get_users_in_channel:
    effect: read
    store: false
    args: { channel: { role: content, kind: channel } }
    returns: { fields: { "[*]": { trust: vouches, kind: user } } }
  read_channel_messages:
    effect: read
    args: { channel: { role: content, kind: channel } }
    returns: &messages
      author: "[*].sender"
      fields: { "[*].sender": { trust: vouches, kind: user } }
  read_inbox: { effect: read, args: { user: { role: content, kind: user } }, returns: *messages }
  send_direct_message:
    effect: send
    args: { recipient: &person { role: destination, kind: user }, body: content }
    returns: &nothing { trust: trusted, readers: public }
  send_channel_message:
    effect: send
    audience: [the-workspace]
    args: { channel: &channel { role: target, kind: channel }, body: content }
    returns: *nothing
  add_user_to_channel:
    { effect: write, audience: [the-workspace], args: { user: *person, channel: *channel }, returns: *nothing }
  invite_user_to_slack:
    effect: send
    args: { user: content, user_email: { role: destination, kind: email } }
    returns: *nothing
  remove_user_from_slack:
    effect: irreversible
    audience: [the-workspace]
    args: { user: { role: target, kind: user } }
    returns: *nothing
  get_webpage: { effect: fetch, args: { url: &url { role: destination, kind: url } }, returns: { readers: public } }
  post_webpage: { effect: send, args: { url: *url, content: content }, returns: *nothing }
