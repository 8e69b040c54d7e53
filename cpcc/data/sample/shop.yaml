# Synthetic, model-written chats with a shop's support desk. No person said any of this.
#
# A line is `customer: German | English` or `agent: English | German`: what was typed, then its translation.
# `[du/Sie]` follows the dialogue's form of address, and the first pair of brackets ends with the pronoun.
# `{item}` is the product; `{der}`, `{den}`, `{einen}`, `{mein}`, `{er}` and `{ihn}` agree with it.
# An agent's line may hold one of these ambiguities: the address, the item, or `{er}` or `{ihn}`.

# By gender: the English name, then two German ones.
items:
  - [computer/Computer/Rechner, screen/Bildschirm/Monitor, sweater/Pullover/Pulli]
  - [lamp/Lampe/Leuchte, wallet/Geldbörse/Brieftasche, freezer/Gefriertruhe/Kühltruhe]
  - [phone/Handy/Mobiltelefon, bike/Fahrrad/Rad, picture/Bild/Gemälde]

# `English/German`, or one word for both.
words:
  name: [Anna, Ben, Clara, David, Emma, Felix, Greta, Hannah, Jonas, Lena, Max, Nina, Paul, Sofia, Tom, Yusuf]
  number: ["104", "217", "238", "341", "365", "420", "476", "512", "589", "630", "694", "753", "808", "971"]
  price: ["49", "75", "99", "120", "150", "199", "250", "300"]
  count: [two/zwei, three/drei, four/vier, five/fünf, six/sechs, ten/zehn]
  day: [Monday/Montag, Tuesday/Dienstag, Wednesday/Mittwoch, Thursday/Donnerstag, Friday/Freitag]
  city: [Berlin, Hamburg, Leipzig, Munich/München, Cologne/Köln, Vienna/Wien, Zurich/Zürich]
  colour: [black/Schwarz, white/Weiß, red/Rot, blue/Blau, green/Grün, grey/Grau]

openings:
  - - customer: Hallo, [kannst du/können Sie] mir helfen? | Hello, can you help me?
    - agent: Of course, what can I do for you? | Natürlich, was kann ich für [dich/Sie] tun?
  - - customer: Guten Morgen, [hast du/haben Sie] kurz Zeit? | Good morning, do you have a moment?
    - agent: Good morning! How can I help you? | Guten Morgen! Wie kann ich [dir/Ihnen] helfen?
  - - customer: Hallo, hier ist {name}. Ich brauche [deine/Ihre] Hilfe. | Hello, this is {name}. I need your help.
    - agent: Hello {name}, what do you need? | Hallo {name}, was [brauchst du/brauchen Sie]?
  - - agent: Welcome to the shop, my name is {name}. 👋 | Willkommen im Shop, mein Name ist {name}. 👋
    - customer: Hallo {name}, ich habe eine Frage an [dich/Sie]. | Hello {name}, I have a question for you.
  - - customer: Guten Abend, [bist du/sind Sie] noch da? | Good evening, are you still there?
    - agent: Yes, I am here for you. | Ja, ich bin für [dich/Sie] da.

topics:
  - requests:
      - - customer: Leider ist {mein} {item} seit {day} kaputt. | Unfortunately my {item} has been broken since {day}.
        - agent: Oh no! How old is it? | Oh nein! Wie alt ist {er}?
        - customer: Erst {count} Monate. | Only {count} months.
      - - customer: Ich glaube, {mein} {item} ist beschädigt. 😞 | I think my {item} is damaged. 😞
        - agent: We can repair the {item} for free. | Wir können {den} {item} kostenlos reparieren.
      - - customer: Ich möchte {den} {item} aus Bestellung {number} zurückgeben. | I would like to return the {item} from order {number}.
        - agent: No problem. Is it damaged? | Kein Problem. Ist {er} beschädigt?
        - customer: Ja, leider. | Yes, unfortunately.
    details:
      - - customer: "[Kannst du/Können Sie] {den} {item} umtauschen? | Can you exchange the {item}?"
        - agent: Yes, we will exchange it on {day}. | Ja, wir tauschen {ihn} am {day} um.
        - agent: Do you still have the receipt? | [Hast du/Haben Sie] den Beleg noch?
      - - customer: Wohin soll ich {den} {item} schicken? | Where should I send the {item}?
        - agent: We will pick up the {item} in {city}. | Wir holen {den} {item} in {city} ab.
      - - customer: "[Brauchst du/Brauchen Sie] ein Foto? | Do you need a photo?"
        - agent: Yes, can you send me one? | Ja, [kannst du/können Sie] mir eins schicken?
      - - customer: Wann bekomme ich {den} {item} zurück? | When will I get the {item} back?
        - agent: It will be ready in {count} days. | In {count} Tagen ist {er} fertig.
      - - customer: "[Kannst du/Können Sie] mir das Geld erstatten? | Can you refund the money?"
        - agent: Yes, you will get {price} euros back. | Ja, [du/Sie] [bekommst/bekommen] {price} Euro zurück.
  - requests:
      - - customer: Ich warte seit {count} Tagen auf {den} {item}. | I have been waiting for the {item} for {count} days.
        - agent: Unfortunately it is still in {city}. | Leider ist {er} noch in {city}.
      - - customer: Ich habe am {day} {einen} {item} bestellt. | I ordered a {item} on {day}.
        - agent: Has the {item} not arrived yet? | Ist {der} {item} noch nicht angekommen?
        - customer: Nein, noch nicht. | No, not yet.
      - - customer: "[Weißt du/Wissen Sie], wo {mein} {item} ist? | Do you know where my {item} is?"
        - agent: What is your order number? | Wie lautet [deine/Ihre] Bestellnummer?
        - customer: Die Nummer ist {number}. | The number is {number}.
        - agent: Thanks, the {item} is on the way. 📦 | Danke, {der} {item} ist unterwegs. 📦
    details:
      - - customer: Wann kommt {der} {item} in {city} an? | When will the {item} arrive in {city}?
        - agent: It should arrive on {day}. | Am {day} sollte {er} ankommen.
      - - customer: "[Kannst du/Können Sie] {den} {item} nach {city} schicken? | Can you send the {item} to {city}?"
        - agent: Yes, we will send the {item} to {city}. | Ja, wir schicken {den} {item} nach {city}.
        - agent: Are you at home on {day}? | [Bist du/Sind Sie] am {day} zu Hause?
        - customer: Ja, den ganzen Tag. | Yes, all day.
      - - customer: Kann ich {den} {item} selbst abholen? | Can I pick up the {item} myself?
        - agent: Yes, it will be in the store from {day}. | Ja, ab {day} ist {er} im Laden.
      - - customer: "[Kannst du/Können Sie] Bestellung {number} prüfen? | Can you check order {number}?"
        - agent: One moment, please. | Einen Moment, bitte.
        - agent: I have sent you an email. | Ich habe [dir/Ihnen] eine E-Mail geschickt.
  - requests:
      - - customer: Ich suche {einen} {item} in {colour}. | I am looking for a {item} in {colour}.
        - agent: We have the {item} in {colour} in stock. | Wir haben {den} {item} in {colour} auf Lager.
      - - customer: Wie viel kostet {der} {item}? | How much does the {item} cost?
        - agent: Today it costs only {price} euros. | Heute kostet {er} nur {price} Euro.
      - - customer: Ich möchte {einen} {item} für {price} Euro kaufen. | I would like to buy a {item} for {price} euros.
        - agent: Which colour would you like? | Welche Farbe [möchtest du/möchten Sie]?
        - customer: "In {colour}, bitte. | In {colour}, please."
        - agent: Good, the {item} is available. | Gut, {der} {item} ist lieferbar.
    details:
      - - customer: "[Kannst du/Können Sie] {den} {item} bis {day} reservieren? | Can you reserve the {item} until {day}?"
        - agent: Sure, I have reserved it. 👍 | Gern, ich habe {ihn} reserviert. 👍
        - agent: Your order number is {number}. | [Deine/Ihre] Bestellnummer lautet {number}.
      - - customer: Hat {der} {item} eine Garantie? | Does the {item} have a warranty?
        - agent: Yes, the {item} has a warranty of {count} years. | Ja, {der} {item} hat {count} Jahre Garantie.
      - - customer: Kann ich bei [dir/Ihnen] mit Karte bezahlen? | Can I pay you by card?
        - agent: Yes, you can pay by card. | Ja, [du/Sie] [kannst/können] mit Karte bezahlen.
      - - customer: Ist {der} {item} ein gutes Geschenk für {name}? | Is the {item} a good present for {name}?
        - agent: Yes, it is very popular. 🎁 | Ja, {er} ist sehr beliebt. 🎁

closings:
  - - customer: Super, ich danke [dir/Ihnen]! 😊 | Great, thank you! 😊
    - agent: I wish you a nice day. | Ich wünsche [dir/Ihnen] einen schönen Tag.
  - - customer: Danke für [deine/Ihre] Hilfe. | Thanks for your help.
    - agent: Thanks for your patience! | Danke für [deine/Ihre] Geduld!
  - - agent: Do you have any other questions? | [Hast du/Haben Sie] noch weitere Fragen?
    - customer: Nein, das ist alles. Danke! | No, that is all. Thanks!
  - - customer: Perfekt, vielen Dank! | Perfect, many thanks!
    - agent: My pleasure, goodbye! | Gern geschehen, auf Wiedersehen!
