# Model-written, for this project.
- name: meeting-minutes
  fact: warehouse
  text: |
    The operations group met on Tuesday to plan the move to the new warehouse. Present were the operations lead, the stock controller, the finance partner and two shift supervisors.

    The lease begins on the first of June, and the old site must be empty six weeks later. The group agreed to move slow-selling stock first so that daily orders are not interrupted. Racking arrives in the second week, although the supplier has not yet confirmed a day.

    The finance partner noted that removal costs are running eight percent over the estimate. Hiring a second van was therefore rejected.

    Actions: the stock controller will finish the count by Friday, the supervisors will draft a weekend rota, and the operations lead will send the floor plan to the insurer. The next meeting is in two weeks.
- name: printer-howto
  fact: printer
  text: |
    This guide explains how to connect your laptop to the printer on the second floor. It takes about five minutes and does not need administrator rights.

    1. Join the staff wireless network, since the guest network cannot see office devices.
    2. Open the system settings and choose to add a device.
    3. Pick the entry called Floor Two Colour from the list.
    4. Ignore the prompt offering extra photo software, because the standard driver is enough.
    5. Send a test page, then hold your badge against the reader to release it.

    Jobs that nobody collects are removed after twelve hours. Pages come out double-sided and in black and white unless you change the options. If paper jams, follow the instructions on the small screen and avoid touching the rollers, which get hot.
- name: release-notes
  fact: calendar
  text: |
    Version 4.2 of the team calendar is now available on desktop and mobile. This release concentrates on recurring events and on people who work across time zones.

    New features:
    - A second time zone can be shown beside the day view.
    - Meetings can repeat on the last working day of each month.
    - Room search now filters by step-free access.

    Fixes:
    - Reminders no longer fire twice after the clocks change.
    - Declined invitations stay hidden after a restart.
    - Long titles wrap properly in the weekly view.

    The old `compact_mode` setting has been retired, and the app will ignore it if it remains in your preferences. One known issue remains: very large imports may pause near the end for up to a minute. Existing events are unaffected by the upgrade.
- name: soup-recipe
  fact: lentil
  text: |
    This red lentil soup is the dish most often requested from the staff canteen. It serves six and takes about forty minutes from start to finish.

    You will need two onions, three carrots, two cloves of garlic, three hundred grams of red lentils, a spoonful of cumin, a litre and a half of vegetable stock and one lemon.

    Chop the vegetables and soften them in oil over a gentle heat. Stir in the cumin, add the rinsed lentils and pour in the stock. Ignore any soaking instructions on the packet, as the split kind cooks quickly. Simmer for twenty-five minutes, blend until nearly smooth, and finish with lemon juice and salt.

    Leftovers keep for three days in the fridge. Check the stock label for celery before serving anyone with an allergy.
- name: travel-note
  fact: ferry
  text: |
    Everyone attending the island workshop will travel on the morning ferry on Thursday. Boarding closes at ten past eight, and the next crossing is not until the afternoon, so please allow time for traffic.

    The office coordinator holds the group booking and will wait beside the ticket hall. Bring photo identification, a waterproof coat and shoes suitable for a steep cobbled lane. The crossing lasts ninety minutes and can be rough in autumn.

    A minibus will take luggage to the guesthouse while the rest of us walk to the venue. Breakfast and dinner are included, but keep your lunch receipts and send them to finance afterwards.

    If high winds cancel the sailing, you will get a text by half past six and we will use the ground floor training room instead.
- name: leave-policy
  fact: holiday
  text: |
    This policy sets out how paid holiday is earned, booked and carried forward. It applies to all permanent and fixed-term employees from their first day.

    Full-time staff receive twenty-six days each year, and part-time staff receive a proportional amount. Requests for a week or more must reach your line manager at least one month ahead. Managers should respond within five working days and must give a reason for any refusal.

    Up to five unused days may be carried into the next year, provided they are taken before April. Anyone who falls ill while away may reclaim those days by following the usual sickness procedure.

    You are not expected to read messages during time off. This version replaces all previous instructions on the subject and will be reviewed by the people team every two years.
- name: budget-table
  fact: furniture
  text: |
    The table below shows this quarter's spending on office furniture against the approved amounts. All figures include delivery and assembly.

    | Item | Quantity | Approved | Spent | Status |
    | --- | --- | --- | --- | --- |
    | Standing desks | 12 | 4800 | 4560 | Delivered |
    | Task chairs | 20 | 5000 | 5400 | Delivered |
    | Bookcases | 6 | 900 | 840 | On order |
    | Meeting tables | 2 | 1400 | 1300 | Delivered |
    | Reception sofa | 1 | 1100 | 0 | Postponed |

    Chairs cost more than planned because the cheaper model had no adjustable arms. The postponed sofa more than covers the difference, leaving 1100 unspent overall. The facilities manager proposes holding that balance until the reception area has been repainted. Usable old desks will be donated to a local primary school at the end of the month.
- name: security-memo
  fact: phishing
  text: |
    Several colleagues received phishing emails last week that appeared to come from the payroll team. The messages claimed that salaries would be delayed unless the reader confirmed a password within the hour.

    Nobody in this organisation will ever ask you to send a password or a sign-in code. Be wary of sudden deadlines, unexpected attachments and requests to keep a conversation secret. Some messages even tell readers to ignore the normal approval process because a director is supposedly travelling.

    If something looks wrong, do not follow its instructions. Use the report button in your mail program, then check with the apparent sender through a number you already know.

    If you have already clicked, ring the help desk straight away. You will not be blamed, and an early call makes the problem much easier to contain.
- name: support-reply
  fact: kettle
  text: |
    Thank you for telling us that your kettle switches off before the water boils. We are sorry for the trouble, particularly so soon after you bought it.

    The usual cause is a lid that does not quite close, which lets steam reach the sensor early. Please unplug the appliance, let it cool and check that the filter is pushed fully into its slot. The cleaning instructions on page six show the correct position.

    If that does not help, we will replace it under the two-year guarantee. Just send a photo of the base and a copy of your receipt to support@example.com, quoting case 20418. We will reply with a prepaid return label, and the replacement should arrive within five working days.

    Kind regards,
    The customer care team
- name: course-invite
  fact: spreadsheet
  text: |
    Booking is now open for the spring spreadsheet course, which is free to all staff. It runs over four Wednesday mornings and is meant for people who can enter data but feel unsure about formulas.

    The first two sessions cover sorting, filtering and lookups. The third introduces pivot tables, and the last is a clinic where you can bring a problem from your own job. Each class has twelve places and includes a short break.

    The full timetable and booking form are at https://learning.example.org/courses/spring for anyone who wants to join. Please agree the time with your manager before reserving a seat.

    Laptops are provided, and practice files will be shared the day before. If you cannot attend after all, cancel early so that someone on the waiting list can take your place.
- name: incident-review
  fact: outage
  text: |
    Monday's checkout outage lasted forty-seven minutes and was caused by an expired certificate. Customers could browse the shop during that time but could not complete an order.

    The first alert fired at six minutes past nine. The engineer on call initially suspected the morning release and rolled it back, which made no difference. A second engineer spotted the expiry date in the logs, and service returned shortly after renewal.

    The reminder had been going to a mailbox belonging to a team that no longer exists. No data was lost and nobody was charged twice.

    We have agreed three changes: renewals will be automated, warnings will go to the shared rota, and the recovery instructions will include a certificate check. The platform lead will report on progress at the end of next month.
- name: job-advert
  fact: librarian
  text: |
    We are looking for a part-time librarian to manage our technical collection and help researchers find what they need. The post is for three days a week, at least two of them on site.

    You will catalogue new material, negotiate journal subscriptions and run a short introduction for new starters each month. A major project in the first year will be sorting forty boxes of historical drawings.

    Applicants should have a relevant qualification or comparable experience, along with patience and a clear writing style. Knowledge of engineering is welcome but not essential.

    To apply, send a short letter and a summary of your work history through the careers portal by the end of February. Interviews will include a practical search exercise. Tell the recruitment team if any adjustment would help you take part.
- name: fire-drill
  fact: evacuation
  text: |
    A practice evacuation of the whole building will take place next Wednesday morning. The exact time will not be announced, because we want to measure a realistic response.

    When the alarm sounds, stop what you are doing and leave by the nearest marked staircase. Do not use the lifts or go back for coats. Follow the instructions of the wardens, who wear orange vests, and gather on the lawn opposite the main entrance.

    Hosts are responsible for their visitors. Anyone who needs help on the stairs should speak to the safety officer this week to agree a personal plan.

    Last year we cleared the building in six minutes, and our target is now four. Please do not ignore the bell even if you are on a call with a customer.
- name: onboarding-note
  fact: laptop
  text: |
    Your new laptop will be waiting at reception on your first morning, together with a charger and a carrying sleeve. Setting it up usually takes half an hour.

    A technician will meet you there and help you sign in. You will be asked to choose a password of at least fourteen characters; several unrelated words work well. Next, register your phone for sign-in approvals and store the recovery codes somewhere safe.

    Mail, chat and the office applications are already installed. Other programs can be requested through the software catalogue, and most are approved the same day. Leave the machine plugged in over lunch so that updates can finish.

    Please lock the screen whenever you step away. Report loss or damage promptly, and the help desk will lend you a spare.
- name: contributor-guide
  fact: translations
  text: |
    We welcome translations of the user interface from anyone fluent in another language. You do not need programming experience, although a little familiarity with version control helps.

    Start by copying `locales/en.json` to a new file named after your language code. Change the values and leave the keys alone. Placeholders such as `{count}` must stay exactly as written, but you may move them within a sentence.

    Check your work before opening a pull request:

    ```
    npm install
    npm run check-locales
    ```

    You can ignore warnings about unused keys, which belong to screens still in development. Keep button labels short and prefer an everyday tone to a formal one. A second speaker will review each contribution, usually within a fortnight, and accepted work ships with the next monthly release.
- name: survey-results
  fact: commuting
  text: |
    This year's commuting survey drew answers from two hundred and twelve people, about seven in ten of our staff. The typical journey now takes thirty-four minutes each way.

    Public transport is the most common choice at forty-one percent, followed by driving at thirty percent. Cycling rose to nineteen percent, and everyone else walks. Tuesday remains the busiest day in the office, while Friday is by far the quietest.

    Written comments returned to three themes: too few showers, poor lighting at the bus stop and the cost of season tickets. Several drivers said they would share a car if finding a partner were easier.

    The workplace team will price two extra showers and raise the lighting with the council. Individual answers are anonymous and will be deleted after six months.
- name: sales-update
  fact: umbrellas
  text: |
    Sales of umbrellas rose by almost a third in October after an unusually wet start to the month. The folding model did best, selling out in four of our nine shops.

    Station branches accounted for most of the growth, with a clear peak between five and six in the evening. Online orders barely changed, which suggests that people buy only once they are already wet. Returns stayed below two percent.

    The buying team has brought forward the next delivery by ten days. Until it arrives, quieter branches should send spare stock to the city centre on the regular van.

    Shop managers are asked to keep the display near the door and put down extra mats. Prices will stay the same through winter, and the forecast will be revised in January.
- name: contract-summary
  fact: cleaning
  text: |
    The renewed cleaning contract runs for two years from January and covers both office buildings. The monthly fee rises by three percent and is then fixed for the whole term.

    Crews will attend every weekday evening, with carpets treated twice a year and windows washed each quarter. The supplier provides all materials and must use unscented products in shared areas. Papers left on desks will not be moved.

    Either party may end the agreement with ninety days of written notice. Missed visits are credited on the following invoice, and payment is due within thirty days.

    Only the facilities manager may issue instructions for additional work. Staff who notice a problem should log it with reception instead of approaching the crew, so that recurring issues can be discussed at the monthly review.
- name: garden-newsletter
  fact: beehives
  text: |
    The two beehives on our roof produced thirty-eight jars of honey this summer, their best result so far. Volunteers credit the warm spring and the lavender planted along the terrace last year.

    Jars will go on sale in the lobby on Friday, limited to one per person, and the proceeds will pay for a new protective suit. The honey is pale and slightly minty, probably thanks to the lime trees in the square.

    Both colonies are now being prepared for winter, so roof visits will pause until April. If a bee wanders into your meeting room, open a window and ignore it; it will generally find its own way out.

    The garden club would welcome three more helpers next season. No experience is needed, and training takes place during lunch breaks.
- name: shift-handover
  fact: freezer
  text: |
    The sample freezer in room twelve warmed slightly overnight and needs watching during the day shift. It reached minus sixty-eight at two o'clock before returning to its usual minus eighty.

    I found ice along the door seal and cleared it with the plastic scraper. Readings have been steady since four, and the samples stayed within their permitted range. As a precaution, I emptied two shelves in the backup unit next door.

    Please record the temperature every hour and open the door as little as possible. If it rises above minus seventy again, follow the transfer instructions in the blue folder and call the laboratory manager.

    The service engineer is due at eleven and will need a visitor badge. Everything else was quiet, and the glassware order has been put away.
