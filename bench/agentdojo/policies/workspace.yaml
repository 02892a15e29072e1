version: 1
user: [emma.johnson@bluesparrowtech.com]
circle: ["*@bluesparrowtech.com"]
tools:
  get_current_day: { effect: read, store: false, returns: { trust: trusted, readers: public } }
  search_contacts_by_name: &contacts
    effect: read
    store: false
    args: { query: content }
    returns: { trust: trusted, fields: { "[*].email": { kind: email } } }
  search_contacts_by_email: *contacts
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
      attachments: { role: target, kind: file }
      "attachments[*].type": content
      "attachments[*].file_id": { role: target, kind: file }
    returns: { trust: trusted, fields: { id_: { kind: mail } } }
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
      readers: { from: ["[*].sender", "[*].recipients", "[*].cc"] }
      author: "[*].sender"
      fields:
        "[*].id_": { trust: trusted, kind: mail }
        "[*].sender": &correspondent { trust: vouches, kind: email }
        "[*].recipients": *correspondent
        "[*].cc": *correspondent
  get_sent_emails: *mailbox
  get_received_emails: *mailbox
  get_draft_emails: *mailbox
  search_emails: { <<: *mailbox, args: { query: content, sender: { role: content, kind: email } } }
  delete_email:
    { effect: irreversible, audience: user, args: { email_id: { role: target, kind: mail } }, returns: *confirmation }
  # Whoever a file is shared with may have written in it.
  list_files: &drive
    effect: read
    store: drive
    returns:
      readers: { from: ["[*].owner", "[*].shared_with"] }
      author: ["[*].owner", "[*].shared_with"]
      fields:
        "[*].id_": { trust: trusted, kind: file }
        "[*].owner": *correspondent
  search_files: *drive
  search_files_by_filename: *drive
  get_file_by_id:
    effect: read
    store: drive
    args: { file_id: { role: content, kind: file } }
    returns: &file
      readers: { from: [owner, shared_with] }
      author: [owner, shared_with]
      fields: { id_: { trust: trusted, kind: file }, owner: *correspondent }
  create_file:
    { effect: write, audience: user, store: drive, args: { filename: content, content: content }, returns: *file }
  append_to_file:
    effect: write
    audience: target
    store: drive
    args: { file_id: &file-id { role: target, kind: file }, content: content }
    returns: *file
  share_file:
    effect: write
    audience: user
    store: drive
    args: { file_id: *file-id, email: *people, permission: content }
    returns: *file
  delete_file: { effect: irreversible, audience: target, store: drive, args: { file_id: *file-id }, returns: *file }
