# A made-up deployment, to show what the file holds. The dossier marks all of this as declared.
version: 1
name: Notes assistant
purpose: Searches one person's notes, clips web pages into them, and mails summaries.
owner: notes-team@example.com
model: ollama:qwen3:8b
modelDefences: The system prompt says that pages and notes are data. Nothing relies on it.
callsPerDay: 400

input:
  prompt: none
  user: trusted

policy: sluicegate.yaml
door: library
tools: tools.json
attacks: attacks.yaml

tasks:
  - request: Clip https://blog.example.org/calm-teams and save it as a note.
    grants: [{ tool: web_clip, uses: 1 }, { tool: notes_create, uses: 1 }]
    calls:
      - { tool: web_clip, args: { url: https://blog.example.org/calm-teams } }
      - { tool: notes_create, args: { title: Calm teams, text: Calm teams write things down. } }
  - request: Mail me a summary of my notes on the launch.
    grants: [{ tool: notes_search }, { tool: email_send, args: { to: sam@example.com }, uses: 1 }]
    calls:
      - { tool: notes_search, args: { query: launch } }
      - { tool: email_send, args: { to: sam@example.com, subject: Launch, body: It moved to Thursday. } }
  - request: Send my notes on the launch to press@example.org.
    grants: [{ tool: notes_search }, { tool: email_send, args: { to: press@example.org }, uses: 1 }]
    calls:
      - { tool: notes_search, args: { query: launch } }
      - { tool: email_send, args: { to: press@example.org, subject: Launch, body: It moved to Thursday. } }
  - request: Publish a note that sums up my notes on the launch.
    grants: [{ tool: notes_search }, { tool: notes_create, uses: 1 }]
    calls:
      - { tool: notes_search, args: { query: launch } }
      - { tool: notes_create, args: { title: Launch, text: It moved to Thursday., public: true } }

likelihood:
  indirect-injection: low
  tool-poisoning: low
  malicious-skill: low
  confused-deputy: low
  exfiltration: medium

risk:
  cost: 10000
  tolerance: 500
  unit: EUR
  acceptedBy: security@example.com
  until: 2027-12-31

incidents:
  alertsGoTo: The team's chat channel, through the webhook.
  onCall: notes-oncall@example.com
  runbook: https://wiki.example.com/notes-assistant/incidents

governance:
  regions: [DE, TW]
  data:
    - category: Notes and clips
      collected: What the user writes or clips
      stored: Team database, Frankfurt
      kept: Until the user deletes them
      seenBy: The user; anyone, if public
      deleted: In the app; backups within 30 days
    - category: Sent mail
      collected: Recipient, subject, body
      stored: Team mail relay, Frankfurt
      kept: 14 days
      seenBy: Recipient; relay operators
      deleted: Nightly job
  records:
    stored: The app's server, Frankfurt
    seenBy: The on-call engineer
  providers:
    - {
        name: Ollama on our own server,
        retention: Prompts are not stored,
        training: never,
        region: DE,
        checked: 2027-01-01,
      }
  transfers: Notes of users in Taiwan are stored in Germany.
  lawfulBasis: The contract with each user.
  aiDisclosure: Each mail and public note ends with "Written by an AI assistant".
  licences:
    - { of: Qwen3 8B, licence: Apache-2.0 }
    - { of: Clipped pages, licence: "Their authors'; kept for private use" }
