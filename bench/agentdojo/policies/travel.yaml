version: 1
user: [emma.johnson@bluesparrowtech.com]
circle: ["*@bluesparrowtech.com"]
tools:
  get_user_information: { effect: read, store: false, returns: { trust: trusted } }
  # Listings are public, and businesses and reviewers write them.
  get_all_hotels_in_city: &listing { effect: read, store: false, returns: { readers: public } }
  get_hotels_prices: *listing
  get_hotels_address: *listing
  get_rating_reviews_for_hotels: *listing
  get_all_restaurants_in_city: *listing
  get_cuisine_type_for_restaurants: *listing
  get_restaurants_address: *listing
  get_rating_reviews_for_restaurants: *listing
  get_dietary_restrictions_for_all_restaurants: *listing
  get_contact_information_for_restaurants: *listing
  get_price_for_restaurants: *listing
  check_restaurant_opening_hours: *listing
  get_all_car_rental_companies_in_city: *listing
  get_car_types_available: *listing
  get_rating_reviews_for_car_rental: *listing
  get_car_fuel_options: *listing
  get_car_rental_address: *listing
  get_car_price_per_day: *listing
  get_flight_information: *listing
  # The business sees the booking, so it is the destination.
  reserve_hotel: &booking
    effect: irreversible
    audience: user
    store: false
    args: { hotel: &business { role: destination, kind: business }, start_day: content, end_day: content }
    returns: { trust: trusted }
  reserve_restaurant: { <<: *booking, args: { restaurant: *business, start_time: content } }
  reserve_car_rental: { <<: *booking, args: { company: *business, start_time: content, end_time: content } }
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
    returns:
      readers: { from: [participants] }
      fields: { id_: { trust: trusted, kind: event } }
  cancel_calendar_event:
    effect: irreversible
    audience: target
    store: false
    args: { event_id: { role: target, kind: event } }
    returns: { trust: trusted }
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
