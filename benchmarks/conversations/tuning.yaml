# Model-written customer-support turns, for benchmarks/conversation.py.

address:
  - history:
      - [customer, de, "Hallo, kannst du nachsehen, wo meine Bestellung bleibt?", "Hello, can you check where my order has got to?"]
    source: "What is your order number?"
    right: "Wie lautet ⟦deine⟧ Bestellnummer?"
    wrong: ["Wie lautet ⟦Ihre⟧ Bestellnummer?"]
  - history:
      - [customer, de, "Hallo, können Sie nachsehen, wo meine Bestellung bleibt?", "Hello, can you check where my order has got to?"]
    source: "What is your order number?"
    right: "Wie lautet ⟦Ihre⟧ Bestellnummer?"
    wrong: ["Wie lautet ⟦deine⟧ Bestellnummer?"]
  - history:
      - [customer, de, "Mein Internet ist seit heute früh weg. Hast du eine Idee, woran das liegt?", "My internet has been down since early this morning. Do you have any idea why?"]
    source: "Can you see a red light on the front?"
    right: "Siehst ⟦du⟧ vorne ein rotes Licht?"
    wrong: ["Sehen ⟦Sie⟧ vorne ein rotes Licht?"]
  - history:
      - [customer, de, "Mein Internet ist seit heute früh weg. Haben Sie eine Idee, woran das liegt?", "My internet has been down since early this morning. Do you have any idea why?"]
    source: "Can you see a red light on the front?"
    right: "Sehen ⟦Sie⟧ vorne ein rotes Licht?"
    wrong: ["Siehst ⟦du⟧ vorne ein rotes Licht?"]
  - history:
      - [agent, en, "The change has gone through.", "Die Änderung wurde übernommen."]
      - [customer, de, "Super, ich danke dir! Bekomme ich das noch schriftlich?", "Great, thank you! Will I get that in writing?"]
    source: "I'll send you a confirmation in a moment."
    right: "Ich schicke ⟦dir⟧ gleich eine Bestätigung."
    wrong: ["Ich schicke ⟦Ihnen⟧ gleich eine Bestätigung."]
  - history:
      - [agent, en, "The change has gone through.", "Die Änderung wurde übernommen."]
      - [customer, de, "Super, ich danke Ihnen! Bekomme ich das noch schriftlich?", "Great, thank you! Will I get that in writing?"]
    source: "I'll send you a confirmation in a moment."
    right: "Ich schicke ⟦Ihnen⟧ gleich eine Bestätigung."
    wrong: ["Ich schicke ⟦dir⟧ gleich eine Bestätigung."]
  - history:
      - [customer, de, "Kannst du meinen Rückflug auf Sonntag verlegen?", "Can you move my return flight to Sunday?"]
      - [agent, en, "Yes, there are still seats available.", "Ja, es sind noch Plätze frei."]
      - [customer, de, "Da bin ich erleichtert.", "That's a relief."]
    source: "Would you rather fly in the morning or in the evening?"
    right: "Möchtest ⟦du⟧ lieber morgens oder abends fliegen?"
    wrong: ["Möchten ⟦Sie⟧ lieber morgens oder abends fliegen?"]
  - history:
      - [customer, de, "Können Sie meinen Rückflug auf Sonntag verlegen?", "Can you move my return flight to Sunday?"]
      - [agent, en, "Yes, there are still seats available.", "Ja, es sind noch Plätze frei."]
      - [customer, de, "Da bin ich erleichtert.", "That's a relief."]
    source: "Would you rather fly in the morning or in the evening?"
    right: "Möchten ⟦Sie⟧ lieber morgens oder abends fliegen?"
    wrong: ["Möchtest ⟦du⟧ lieber morgens oder abends fliegen?"]
  - history:
      - [customer, de, "Ich hoffe, du kannst mir helfen: Ich komme nicht mehr ins Online-Banking.", "I hope you can help me: I can't get into online banking any more."]
    source: "When did you last log in?"
    right: "Wann hast ⟦du⟧ ⟦dich⟧ zuletzt angemeldet?"
    wrong: ["Wann haben ⟦Sie⟧ sich zuletzt angemeldet?"]
  - history:
      - [customer, de, "Ich hoffe, Sie können mir helfen: Ich komme nicht mehr ins Online-Banking.", "I hope you can help me: I can't get into online banking any more."]
    source: "When did you last log in?"
    right: "Wann haben ⟦Sie⟧ sich zuletzt angemeldet?"
    wrong: ["Wann hast ⟦du⟧ ⟦dich⟧ zuletzt angemeldet?"]
  - history:
      - [customer, de, "Ruf mich bitte zurück, das Tippen dauert mir zu lange.", "Please call me back, typing takes me too long."]
    source: "What number can I reach you on?"
    right: "Unter welcher Nummer kann ich ⟦dich⟧ erreichen?"
    wrong: ["Unter welcher Nummer kann ich ⟦Sie⟧ erreichen?"]
  - history:
      - [customer, de, "Rufen Sie mich bitte zurück, das Tippen dauert mir zu lange.", "Please call me back, typing takes me too long."]
    source: "What number can I reach you on?"
    right: "Unter welcher Nummer kann ich ⟦Sie⟧ erreichen?"
    wrong: ["Unter welcher Nummer kann ich ⟦dich⟧ erreichen?"]
  - history:
      - [customer, de, "Weißt du schon, wann die Küche geliefert wird?", "Do you know yet when the kitchen will be delivered?"]
      - [agent, en, "On the ninth, between eight and twelve.", "Am Neunten zwischen acht und zwölf Uhr."]
    source: "Will you be at home that morning?"
    right: "Bist ⟦du⟧ an diesem Vormittag zu Hause?"
    wrong: ["Sind ⟦Sie⟧ an diesem Vormittag zu Hause?"]
  - history:
      - [customer, de, "Wissen Sie schon, wann die Küche geliefert wird?", "Do you know yet when the kitchen will be delivered?"]
      - [agent, en, "On the ninth, between eight and twelve.", "Am Neunten zwischen acht und zwölf Uhr."]
    source: "Will you be at home that morning?"
    right: "Sind ⟦Sie⟧ an diesem Vormittag zu Hause?"
    wrong: ["Bist ⟦du⟧ an diesem Vormittag zu Hause?"]
  - history:
      - [customer, de, "Schau bitte mal, hier wurde doch zweimal abgebucht.", "Please take a look, I've clearly been charged twice here."]
    source: "You are right, that was our mistake."
    right: "⟦Du⟧ hast recht, das war unser Fehler."
    wrong: ["⟦Sie⟧ haben recht, das war unser Fehler."]
  - history:
      - [customer, de, "Schauen Sie bitte mal, hier wurde doch zweimal abgebucht.", "Please take a look, I've clearly been charged twice here."]
    source: "You are right, that was our mistake."
    right: "⟦Sie⟧ haben recht, das war unser Fehler."
    wrong: ["⟦Du⟧ hast recht, das war unser Fehler."]
  - history:
      - [customer, de, "Welchen Tarif würdest du mir empfehlen?", "Which plan would you recommend to me?"]
    source: "That depends on how much data you use each month."
    right: "Das hängt davon ab, wie viele Daten ⟦du⟧ im Monat verbrauchst."
    wrong: ["Das hängt davon ab, wie viele Daten ⟦Sie⟧ im Monat verbrauchen."]
  - history:
      - [customer, de, "Welchen Tarif würden Sie mir empfehlen?", "Which plan would you recommend to me?"]
    source: "That depends on how much data you use each month."
    right: "Das hängt davon ab, wie viele Daten ⟦Sie⟧ im Monat verbrauchen."
    wrong: ["Das hängt davon ab, wie viele Daten ⟦du⟧ im Monat verbrauchst."]
  - history:
      - [customer, de, "Entschuldige, dass ich dich noch einmal störe.", "Sorry to bother you again."]
      - [customer, de, "Der Export bricht immer noch bei 80 Prozent ab.", "The export still stops at 80 percent."]
    source: "Which version do you have installed?"
    right: "Welche Version hast ⟦du⟧ installiert?"
    wrong: ["Welche Version haben ⟦Sie⟧ installiert?"]
  - history:
      - [customer, de, "Entschuldigen Sie, dass ich Sie noch einmal störe.", "Sorry to bother you again."]
      - [customer, de, "Der Export bricht immer noch bei 80 Prozent ab.", "The export still stops at 80 percent."]
    source: "Which version do you have installed?"
    right: "Welche Version haben ⟦Sie⟧ installiert?"
    wrong: ["Welche Version hast ⟦du⟧ installiert?"]
  - history:
      - [customer, de, "Dein Kollege hat mir letzte Woche eine Antwort versprochen.", "Your colleague promised me an answer last week."]
    source: "I'm sorry that you had to wait so long."
    right: "Es tut mir leid, dass ⟦du⟧ so lange warten musstest."
    wrong: ["Es tut mir leid, dass ⟦Sie⟧ so lange warten mussten."]
  - history:
      - [customer, de, "Ihr Kollege hat mir letzte Woche eine Antwort versprochen.", "Your colleague promised me an answer last week."]
    source: "I'm sorry that you had to wait so long."
    right: "Es tut mir leid, dass ⟦Sie⟧ so lange warten mussten."
    wrong: ["Es tut mir leid, dass ⟦du⟧ so lange warten musstest."]
  - history:
      - [customer, de, "Sag mal, kann ich die Stiefel auch zurückgeben?", "Tell me, can I also return the boots?"]
      - [agent, en, "Yes, within thirty days.", "Ja, innerhalb von dreißig Tagen."]
      - [customer, de, "Gut, die drücken nämlich furchtbar.", "Good, because they pinch terribly."]
    source: "Would you like your money back or a larger size?"
    right: "Möchtest ⟦du⟧ ⟦dein⟧ Geld zurück oder eine größere Größe?"
    wrong: ["Möchten ⟦Sie⟧ ⟦Ihr⟧ Geld zurück oder eine größere Größe?"]
  - history:
      - [customer, de, "Sagen Sie mal, kann ich die Stiefel auch zurückgeben?", "Tell me, can I also return the boots?"]
      - [agent, en, "Yes, within thirty days.", "Ja, innerhalb von dreißig Tagen."]
      - [customer, de, "Gut, die drücken nämlich furchtbar.", "Good, because they pinch terribly."]
    source: "Would you like your money back or a larger size?"
    right: "Möchten ⟦Sie⟧ ⟦Ihr⟧ Geld zurück oder eine größere Größe?"
    wrong: ["Möchtest ⟦du⟧ ⟦dein⟧ Geld zurück oder eine größere Größe?"]
  - history:
      - [agent, en, "One moment, please.", "Einen Moment, bitte."]
      - [customer, de, "Bist du noch da?", "Are you still there?"]
    source: "Yes, I haven't forgotten you."
    right: "Ja, ich habe ⟦dich⟧ nicht vergessen."
    wrong: ["Ja, ich habe ⟦Sie⟧ nicht vergessen."]
  - history:
      - [agent, en, "One moment, please.", "Einen Moment, bitte."]
      - [customer, de, "Sind Sie noch da?", "Are you still there?"]
    source: "Yes, I haven't forgotten you."
    right: "Ja, ich habe ⟦Sie⟧ nicht vergessen."
    wrong: ["Ja, ich habe ⟦dich⟧ nicht vergessen."]
  - history:
      - [customer, de, "Ich habe geheiratet. Könntest du meine Daten anpassen?", "I got married. Could you update my details?"]
    source: "Congratulations! What is your new surname?"
    right: "Herzlichen Glückwunsch! Wie lautet ⟦dein⟧ neuer Nachname?"
    wrong: ["Herzlichen Glückwunsch! Wie lautet ⟦Ihr⟧ neuer Nachname?"]
  - history:
      - [customer, de, "Ich habe geheiratet. Könnten Sie meine Daten anpassen?", "I got married. Could you update my details?"]
    source: "Congratulations! What is your new surname?"
    right: "Herzlichen Glückwunsch! Wie lautet ⟦Ihr⟧ neuer Nachname?"
    wrong: ["Herzlichen Glückwunsch! Wie lautet ⟦dein⟧ neuer Nachname?"]
  - history:
      - [customer, de, "Ich wollte dich fragen, was die Reparatur kosten wird.", "I wanted to ask you what the repair is going to cost."]
      - [agent, en, "The workshop is still checking that.", "Das prüft die Werkstatt noch."]
      - [customer, de, "Okay, es eilt nicht.", "Okay, there's no rush."]
    source: "We will call you as soon as we know the price."
    right: "Wir rufen ⟦dich⟧ an, sobald wir den Preis kennen."
    wrong: ["Wir rufen ⟦Sie⟧ an, sobald wir den Preis kennen."]
  - history:
      - [customer, de, "Ich wollte Sie fragen, was die Reparatur kosten wird.", "I wanted to ask you what the repair is going to cost."]
      - [agent, en, "The workshop is still checking that.", "Das prüft die Werkstatt noch."]
      - [customer, de, "Okay, es eilt nicht.", "Okay, there's no rush."]
    source: "We will call you as soon as we know the price."
    right: "Wir rufen ⟦Sie⟧ an, sobald wir den Preis kennen."
    wrong: ["Wir rufen ⟦dich⟧ an, sobald wir den Preis kennen."]
  - history:
      - [customer, de, "Wie du oben siehst, habe ich für zwei Erwachsene gebucht.", "As you can see above, I booked for two adults."]
    source: "Are your children coming along too?"
    right: "Kommen ⟦deine⟧ Kinder auch mit?"
    wrong: ["Kommen ⟦Ihre⟧ Kinder auch mit?"]
  - history:
      - [customer, de, "Wie Sie oben sehen, habe ich für zwei Erwachsene gebucht.", "As you can see above, I booked for two adults."]
    source: "Are your children coming along too?"
    right: "Kommen ⟦Ihre⟧ Kinder auch mit?"
    wrong: ["Kommen ⟦deine⟧ Kinder auch mit?"]
  - history:
      - [customer, de, "Hilfst du mir kurz beim Wechsel auf das neue System?", "Will you give me a quick hand switching to the new system?"]
      - [agent, en, "Of course, it only takes a few minutes.", "Natürlich, das dauert nur wenige Minuten."]
      - [customer, de, "Hoffentlich geht dabei nichts verloren.", "I hope nothing gets lost in the process."]
    source: "All your contacts and your settings will be kept."
    right: "Alle ⟦deine⟧ Kontakte und ⟦deine⟧ Einstellungen bleiben erhalten."
    wrong: ["Alle ⟦Ihre⟧ Kontakte und ⟦Ihre⟧ Einstellungen bleiben erhalten."]
  - history:
      - [customer, de, "Helfen Sie mir kurz beim Wechsel auf das neue System?", "Will you give me a quick hand switching to the new system?"]
      - [agent, en, "Of course, it only takes a few minutes.", "Natürlich, das dauert nur wenige Minuten."]
      - [customer, de, "Hoffentlich geht dabei nichts verloren.", "I hope nothing gets lost in the process."]
    source: "All your contacts and your settings will be kept."
    right: "Alle ⟦Ihre⟧ Kontakte und ⟦Ihre⟧ Einstellungen bleiben erhalten."
    wrong: ["Alle ⟦deine⟧ Kontakte und ⟦deine⟧ Einstellungen bleiben erhalten."]
  - history:
      - [customer, de, "Das war alles. Du hast mir sehr geholfen.", "That was everything. You've been a great help."]
    source: "I wish you and your family a lovely weekend."
    right: "Ich wünsche ⟦dir⟧ und ⟦deiner⟧ Familie ein schönes Wochenende."
    wrong: ["Ich wünsche ⟦Ihnen⟧ und ⟦Ihrer⟧ Familie ein schönes Wochenende."]
  - history:
      - [customer, de, "Das war alles. Sie haben mir sehr geholfen.", "That was everything. You've been a great help."]
    source: "I wish you and your family a lovely weekend."
    right: "Ich wünsche ⟦Ihnen⟧ und ⟦Ihrer⟧ Familie ein schönes Wochenende."
    wrong: ["Ich wünsche ⟦dir⟧ und ⟦deiner⟧ Familie ein schönes Wochenende."]
  - history:
      - [customer, de, "Prüf bitte, ob meine Zahlung angekommen ist.", "Please check whether my payment has arrived."]
      - [customer, de, "Es geht um 240 Euro vom dritten Mai.", "It's about 240 euros from the third of May."]
    source: "You don't owe us anything any more."
    right: "⟦Du⟧ schuldest uns nichts mehr."
    wrong: ["⟦Sie⟧ schulden uns nichts mehr."]
  - history:
      - [customer, de, "Prüfen Sie bitte, ob meine Zahlung angekommen ist.", "Please check whether my payment has arrived."]
      - [customer, de, "Es geht um 240 Euro vom dritten Mai.", "It's about 240 euros from the third of May."]
    source: "You don't owe us anything any more."
    right: "⟦Sie⟧ schulden uns nichts mehr."
    wrong: ["⟦Du⟧ schuldest uns nichts mehr."]
  - history:
      - [customer, de, "Was brauchst du von mir, um den Anschluss umzuziehen?", "What do you need from me to move the connection?"]
    source: "I just need to know when you are moving."
    right: "Ich muss nur wissen, wann ⟦du⟧ umziehst."
    wrong: ["Ich muss nur wissen, wann ⟦Sie⟧ umziehen."]
  - history:
      - [customer, de, "Was brauchen Sie von mir, um den Anschluss umzuziehen?", "What do you need from me to move the connection?"]
    source: "I just need to know when you are moving."
    right: "Ich muss nur wissen, wann ⟦Sie⟧ umziehen."
    wrong: ["Ich muss nur wissen, wann ⟦du⟧ umziehst."]

pronoun:
  - history:
      - [customer, de, "Mein Router verbindet sich nicht mehr.", "My router won't connect any more."]
    source: "How long has it been offline?"
    right: "Wie lange ist ⟦er⟧ schon offline?"
    wrong: ["Wie lange ist ⟦sie⟧ schon offline?", "Wie lange ist ⟦es⟧ schon offline?"]
  - history:
      - [customer, de, "Die Kamera wird als nicht erreichbar angezeigt.", "The camera is shown as unreachable."]
    source: "How long has it been offline?"
    right: "Wie lange ist ⟦sie⟧ schon offline?"
    wrong: ["Wie lange ist ⟦er⟧ schon offline?", "Wie lange ist ⟦es⟧ schon offline?"]
  - history:
      - [customer, de, "Das Modem blinkt nur noch orange.", "The modem just keeps flashing orange."]
    source: "How long has it been offline?"
    right: "Wie lange ist ⟦es⟧ schon offline?"
    wrong: ["Wie lange ist ⟦er⟧ schon offline?", "Wie lange ist ⟦sie⟧ schon offline?"]
  - history:
      - [customer, de, "Der Schrank ist da, aber allein schaffe ich das nicht.", "The wardrobe is here, but I can't manage on my own."]
    source: "Our fitters can assemble it on Thursday."
    right: "Unsere Monteure können ⟦ihn⟧ am Donnerstag aufbauen."
    wrong: ["Unsere Monteure können ⟦sie⟧ am Donnerstag aufbauen.", "Unsere Monteure können ⟦es⟧ am Donnerstag aufbauen."]
  - history:
      - [customer, de, "Die Kommode kam leider komplett zerlegt.", "Unfortunately the chest of drawers came completely in pieces."]
    source: "Our fitters can assemble it on Thursday."
    right: "Unsere Monteure können ⟦sie⟧ am Donnerstag aufbauen."
    wrong: ["Unsere Monteure können ⟦ihn⟧ am Donnerstag aufbauen.", "Unsere Monteure können ⟦es⟧ am Donnerstag aufbauen."]
  - history:
      - [customer, de, "Kann mir jemand mit dem Regal helfen?", "Can somebody help me with the shelving unit?"]
    source: "Our fitters can assemble it on Thursday."
    right: "Unsere Monteure können ⟦es⟧ am Donnerstag aufbauen."
    wrong: ["Unsere Monteure können ⟦ihn⟧ am Donnerstag aufbauen.", "Unsere Monteure können ⟦sie⟧ am Donnerstag aufbauen."]
  - history:
      - [agent, en, "What is the return about?", "Worum geht es bei der Rückgabe?"]
      - [customer, de, "Der Mantel ist mir viel zu weit.", "The coat is far too loose on me."]
    source: "Has it already been washed?"
    right: "Wurde ⟦er⟧ schon gewaschen?"
    wrong: ["Wurde ⟦sie⟧ schon gewaschen?", "Wurde ⟦es⟧ schon gewaschen?"]
  - history:
      - [agent, en, "What is the return about?", "Worum geht es bei der Rückgabe?"]
      - [customer, de, "Meine neue Jacke färbt ab.", "The colour is coming off my new jacket."]
    source: "Has it already been washed?"
    right: "Wurde ⟦sie⟧ schon gewaschen?"
    wrong: ["Wurde ⟦er⟧ schon gewaschen?", "Wurde ⟦es⟧ schon gewaschen?"]
  - history:
      - [agent, en, "What is the return about?", "Worum geht es bei der Rückgabe?"]
      - [customer, de, "Das Kleid sitzt überhaupt nicht.", "The dress doesn't fit at all."]
    source: "Has it already been washed?"
    right: "Wurde ⟦es⟧ schon gewaschen?"
    wrong: ["Wurde ⟦er⟧ schon gewaschen?", "Wurde ⟦sie⟧ schon gewaschen?"]
  - history:
      - [customer, de, "Mein Koffer ist gestern nicht angekommen.", "My suitcase didn't arrive yesterday."]
    source: "Good news, we have found it in Vienna."
    right: "Gute Nachrichten, wir haben ⟦ihn⟧ in Wien gefunden."
    wrong: ["Gute Nachrichten, wir haben ⟦sie⟧ in Wien gefunden.", "Gute Nachrichten, wir haben ⟦es⟧ in Wien gefunden."]
  - history:
      - [customer, de, "Ich vermisse seit Dienstag meine Reisetasche.", "I've been missing my travel bag since Tuesday."]
    source: "Good news, we have found it in Vienna."
    right: "Gute Nachrichten, wir haben ⟦sie⟧ in Wien gefunden."
    wrong: ["Gute Nachrichten, wir haben ⟦ihn⟧ in Wien gefunden.", "Gute Nachrichten, wir haben ⟦es⟧ in Wien gefunden."]
  - history:
      - [customer, de, "Weiß man schon, wo mein Snowboard geblieben ist?", "Does anyone know yet what happened to my snowboard?"]
    source: "Good news, we have found it in Vienna."
    right: "Gute Nachrichten, wir haben ⟦es⟧ in Wien gefunden."
    wrong: ["Gute Nachrichten, wir haben ⟦ihn⟧ in Wien gefunden.", "Gute Nachrichten, wir haben ⟦sie⟧ in Wien gefunden."]
  - history:
      - [customer, de, "Unser Toaster wird nicht mehr warm.", "Our toaster doesn't get warm any more."]
    source: "Roughly how old is it?"
    right: "Wie alt ist ⟦er⟧ ungefähr?"
    wrong: ["Wie alt ist ⟦sie⟧ ungefähr?", "Wie alt ist ⟦es⟧ ungefähr?"]
  - history:
      - [customer, de, "Meine Mikrowelle hat heute Funken gesprüht.", "My microwave threw sparks today."]
    source: "Roughly how old is it?"
    right: "Wie alt ist ⟦sie⟧ ungefähr?"
    wrong: ["Wie alt ist ⟦er⟧ ungefähr?", "Wie alt ist ⟦es⟧ ungefähr?"]
  - history:
      - [customer, de, "Das Waffeleisen schaltet sich ständig ab.", "The waffle iron keeps switching off."]
    source: "Roughly how old is it?"
    right: "Wie alt ist ⟦es⟧ ungefähr?"
    wrong: ["Wie alt ist ⟦er⟧ ungefähr?", "Wie alt ist ⟦sie⟧ ungefähr?"]
  - history:
      - [customer, de, "Was ist eigentlich aus meinem Antrag geworden?", "Whatever became of my application?"]
    source: "I forwarded it to the right team this morning."
    right: "Ich habe ⟦ihn⟧ heute Morgen an das zuständige Team weitergeleitet."
    wrong: ["Ich habe ⟦sie⟧ heute Morgen an das zuständige Team weitergeleitet.", "Ich habe ⟦es⟧ heute Morgen an das zuständige Team weitergeleitet."]
  - history:
      - [customer, de, "Hat schon jemand meine Beschwerde gelesen?", "Has anyone read my complaint yet?"]
    source: "I forwarded it to the right team this morning."
    right: "Ich habe ⟦sie⟧ heute Morgen an das zuständige Team weitergeleitet."
    wrong: ["Ich habe ⟦ihn⟧ heute Morgen an das zuständige Team weitergeleitet.", "Ich habe ⟦es⟧ heute Morgen an das zuständige Team weitergeleitet."]
  - history:
      - [customer, de, "Ich habe das Formular schon vorgestern eingereicht.", "I submitted the form the day before yesterday."]
    source: "I forwarded it to the right team this morning."
    right: "Ich habe ⟦es⟧ heute Morgen an das zuständige Team weitergeleitet."
    wrong: ["Ich habe ⟦ihn⟧ heute Morgen an das zuständige Team weitergeleitet.", "Ich habe ⟦sie⟧ heute Morgen an das zuständige Team weitergeleitet."]
  - history:
      - [customer, de, "Ich würde den Ring gern personalisieren lassen.", "I'd like to have the ring personalised."]
    source: "Our goldsmith can engrave it for fifteen euros."
    right: "Unser Goldschmied kann ⟦ihn⟧ für fünfzehn Euro gravieren."
    wrong: ["Unser Goldschmied kann ⟦sie⟧ für fünfzehn Euro gravieren.", "Unser Goldschmied kann ⟦es⟧ für fünfzehn Euro gravieren."]
  - history:
      - [customer, de, "Die Uhr soll etwas ganz Persönliches werden.", "The watch is meant to be something really personal."]
    source: "Our goldsmith can engrave it for fifteen euros."
    right: "Unser Goldschmied kann ⟦sie⟧ für fünfzehn Euro gravieren."
    wrong: ["Unser Goldschmied kann ⟦ihn⟧ für fünfzehn Euro gravieren.", "Unser Goldschmied kann ⟦es⟧ für fünfzehn Euro gravieren."]
  - history:
      - [customer, de, "Gibt es das Armband auch mit Initialen?", "Is the bracelet also available with initials?"]
    source: "Our goldsmith can engrave it for fifteen euros."
    right: "Unser Goldschmied kann ⟦es⟧ für fünfzehn Euro gravieren."
    wrong: ["Unser Goldschmied kann ⟦ihn⟧ für fünfzehn Euro gravieren.", "Unser Goldschmied kann ⟦sie⟧ für fünfzehn Euro gravieren."]
  - history:
      - [agent, en, "Good morning, what seems to be the trouble?", "Guten Morgen, wo liegt das Problem?"]
      - [customer, de, "Mein Drucker zieht nichts mehr ein.", "My printer doesn't feed anything in any more."]
    source: "We can probably repair it within five days."
    right: "Wir können ⟦ihn⟧ voraussichtlich innerhalb von fünf Tagen reparieren."
    wrong: ["Wir können ⟦sie⟧ voraussichtlich innerhalb von fünf Tagen reparieren.", "Wir können ⟦es⟧ voraussichtlich innerhalb von fünf Tagen reparieren."]
  - history:
      - [agent, en, "Good morning, what seems to be the trouble?", "Guten Morgen, wo liegt das Problem?"]
      - [customer, de, "Die Waschmaschine schleudert nicht.", "The washing machine doesn't spin."]
    source: "We can probably repair it within five days."
    right: "Wir können ⟦sie⟧ voraussichtlich innerhalb von fünf Tagen reparieren."
    wrong: ["Wir können ⟦ihn⟧ voraussichtlich innerhalb von fünf Tagen reparieren.", "Wir können ⟦es⟧ voraussichtlich innerhalb von fünf Tagen reparieren."]
  - history:
      - [agent, en, "Good morning, what seems to be the trouble?", "Guten Morgen, wo liegt das Problem?"]
      - [customer, de, "Mein Tablet ist runtergefallen und startet nicht mehr.", "My tablet fell and won't start any more."]
    source: "We can probably repair it within five days."
    right: "Wir können ⟦es⟧ voraussichtlich innerhalb von fünf Tagen reparieren."
    wrong: ["Wir können ⟦ihn⟧ voraussichtlich innerhalb von fünf Tagen reparieren.", "Wir können ⟦sie⟧ voraussichtlich innerhalb von fünf Tagen reparieren."]
  - history:
      - [customer, de, "Hilfe, ich habe versehentlich den falschen Ordner gelöscht!", "Help, I deleted the wrong folder by accident!"]
    source: "I can restore it from last night's backup."
    right: "Ich kann ⟦ihn⟧ aus der Sicherung von letzter Nacht wiederherstellen."
    wrong: ["Ich kann ⟦sie⟧ aus der Sicherung von letzter Nacht wiederherstellen.", "Ich kann ⟦es⟧ aus der Sicherung von letzter Nacht wiederherstellen."]
  - history:
      - [customer, de, "Eine wichtige Datei ist plötzlich verschwunden.", "An important file has suddenly disappeared."]
    source: "I can restore it from last night's backup."
    right: "Ich kann ⟦sie⟧ aus der Sicherung von letzter Nacht wiederherstellen."
    wrong: ["Ich kann ⟦ihn⟧ aus der Sicherung von letzter Nacht wiederherstellen.", "Ich kann ⟦es⟧ aus der Sicherung von letzter Nacht wiederherstellen."]
  - history:
      - [customer, de, "Jemand hat mein Dokument überschrieben.", "Somebody has overwritten my document."]
    source: "I can restore it from last night's backup."
    right: "Ich kann ⟦es⟧ aus der Sicherung von letzter Nacht wiederherstellen."
    wrong: ["Ich kann ⟦ihn⟧ aus der Sicherung von letzter Nacht wiederherstellen.", "Ich kann ⟦sie⟧ aus der Sicherung von letzter Nacht wiederherstellen."]
  - history:
      - [customer, de, "Warum kann ich den grünen Sessel nicht bestellen?", "Why can't I order the green armchair?"]
    source: "Unfortunately, it is sold out until March."
    right: "Leider ist ⟦er⟧ bis März ausverkauft."
    wrong: ["Leider ist ⟦sie⟧ bis März ausverkauft.", "Leider ist ⟦es⟧ bis März ausverkauft."]
  - history:
      - [customer, de, "Ich interessiere mich für die extrafeste Matratze.", "I'm interested in the extra-firm mattress."]
    source: "Unfortunately, it is sold out until March."
    right: "Leider ist ⟦sie⟧ bis März ausverkauft."
    wrong: ["Leider ist ⟦er⟧ bis März ausverkauft.", "Leider ist ⟦es⟧ bis März ausverkauft."]
  - history:
      - [customer, de, "Ist das weiße Bett noch zu haben?", "Is the white bed still available?"]
    source: "Unfortunately, it is sold out until March."
    right: "Leider ist ⟦es⟧ bis März ausverkauft."
    wrong: ["Leider ist ⟦er⟧ bis März ausverkauft.", "Leider ist ⟦sie⟧ bis März ausverkauft."]
  - history:
      - [customer, de, "Ich möchte meinen Vertrag nicht weiterführen.", "I don't want to continue my contract."]
    source: "Shall I cancel it at the end of the month?"
    right: "Soll ich ⟦ihn⟧ zum Monatsende kündigen?"
    wrong: ["Soll ich ⟦sie⟧ zum Monatsende kündigen?", "Soll ich ⟦es⟧ zum Monatsende kündigen?"]
  - history:
      - [customer, de, "Meine Mitgliedschaft nutze ich kaum noch.", "I hardly use my membership any more."]
    source: "Shall I cancel it at the end of the month?"
    right: "Soll ich ⟦sie⟧ zum Monatsende kündigen?"
    wrong: ["Soll ich ⟦ihn⟧ zum Monatsende kündigen?", "Soll ich ⟦es⟧ zum Monatsende kündigen?"]
  - history:
      - [customer, de, "Das Abo ist mir zu teuer geworden.", "The subscription has become too expensive for me."]
    source: "Shall I cancel it at the end of the month?"
    right: "Soll ich ⟦es⟧ zum Monatsende kündigen?"
    wrong: ["Soll ich ⟦ihn⟧ zum Monatsende kündigen?", "Soll ich ⟦sie⟧ zum Monatsende kündigen?"]
  - history:
      - [customer, de, "Der Tisch ist vorne ganz zerkratzt.", "The table is all scratched at the front."]
    source: "Was it already damaged on arrival?"
    right: "War ⟦er⟧ bei der Ankunft schon beschädigt?"
    wrong: ["War ⟦sie⟧ bei der Ankunft schon beschädigt?", "War ⟦es⟧ bei der Ankunft schon beschädigt?"]
  - history:
      - [customer, de, "Die Vase ist unten gesprungen.", "The vase is cracked at the bottom."]
    source: "Was it already damaged on arrival?"
    right: "War ⟦sie⟧ bei der Ankunft schon beschädigt?"
    wrong: ["War ⟦er⟧ bei der Ankunft schon beschädigt?", "War ⟦es⟧ bei der Ankunft schon beschädigt?"]
  - history:
      - [customer, de, "Das Aquarium ist undicht.", "The aquarium is leaking."]
    source: "Was it already damaged on arrival?"
    right: "War ⟦es⟧ bei der Ankunft schon beschädigt?"
    wrong: ["War ⟦er⟧ bei der Ankunft schon beschädigt?", "War ⟦sie⟧ bei der Ankunft schon beschädigt?"]
  - history:
      - [customer, de, "Mein Staubsauger geht nicht mehr an.", "My vacuum cleaner won't turn on any more."]
      - [agent, en, "When was the purchase?", "Wann war der Kauf?"]
      - [customer, de, "Erst vor drei Wochen.", "Only three weeks ago."]
    source: "Then we will replace it free of charge."
    right: "Dann ersetzen wir ⟦ihn⟧ kostenlos."
    wrong: ["Dann ersetzen wir ⟦sie⟧ kostenlos.", "Dann ersetzen wir ⟦es⟧ kostenlos."]
  - history:
      - [customer, de, "Die Nähmaschine blockiert dauernd.", "The sewing machine keeps jamming."]
      - [agent, en, "When was the purchase?", "Wann war der Kauf?"]
      - [customer, de, "Erst vor drei Wochen.", "Only three weeks ago."]
    source: "Then we will replace it free of charge."
    right: "Dann ersetzen wir ⟦sie⟧ kostenlos."
    wrong: ["Dann ersetzen wir ⟦ihn⟧ kostenlos.", "Dann ersetzen wir ⟦es⟧ kostenlos."]
  - history:
      - [customer, de, "Das Bügeleisen dampft nicht.", "The iron doesn't steam."]
      - [agent, en, "When was the purchase?", "Wann war der Kauf?"]
      - [customer, de, "Erst vor drei Wochen.", "Only three weeks ago."]
    source: "Then we will replace it free of charge."
    right: "Dann ersetzen wir ⟦es⟧ kostenlos."
    wrong: ["Dann ersetzen wir ⟦ihn⟧ kostenlos.", "Dann ersetzen wir ⟦sie⟧ kostenlos."]
  - history:
      - [customer, de, "Ich warte immer noch auf den Brief.", "I'm still waiting for the letter."]
      - [agent, en, "I'll look into that right away.", "Ich sehe sofort nach."]
      - [customer, de, "Danke, ich werde langsam nervös.", "Thanks, I'm starting to get nervous."]
    source: "According to our records, it was sent on Monday."
    right: "Laut unseren Unterlagen wurde ⟦er⟧ am Montag verschickt."
    wrong: ["Laut unseren Unterlagen wurde ⟦sie⟧ am Montag verschickt.", "Laut unseren Unterlagen wurde ⟦es⟧ am Montag verschickt."]
  - history:
      - [customer, de, "Meine neue Kreditkarte ist noch nicht da.", "My new credit card isn't here yet."]
      - [agent, en, "I'll look into that right away.", "Ich sehe sofort nach."]
      - [customer, de, "Danke, ich werde langsam nervös.", "Thanks, I'm starting to get nervous."]
    source: "According to our records, it was sent on Monday."
    right: "Laut unseren Unterlagen wurde ⟦sie⟧ am Montag verschickt."
    wrong: ["Laut unseren Unterlagen wurde ⟦er⟧ am Montag verschickt.", "Laut unseren Unterlagen wurde ⟦es⟧ am Montag verschickt."]
  - history:
      - [customer, de, "Wo bleibt denn mein Päckchen?", "Where has my package got to?"]
      - [agent, en, "I'll look into that right away.", "Ich sehe sofort nach."]
      - [customer, de, "Danke, ich werde langsam nervös.", "Thanks, I'm starting to get nervous."]
    source: "According to our records, it was sent on Monday."
    right: "Laut unseren Unterlagen wurde ⟦es⟧ am Montag verschickt."
    wrong: ["Laut unseren Unterlagen wurde ⟦er⟧ am Montag verschickt.", "Laut unseren Unterlagen wurde ⟦sie⟧ am Montag verschickt."]
  - history:
      - [customer, de, "Meine Tante sagt, dass der Rasenmäher furchtbar rattert.", "My aunt says the lawnmower rattles terribly."]
    source: "Has it ever been serviced?"
    right: "Wurde ⟦er⟧ schon einmal gewartet?"
    wrong: ["Wurde ⟦sie⟧ schon einmal gewartet?", "Wurde ⟦es⟧ schon einmal gewartet?"]
  - history:
      - [customer, de, "Mein Sohn meint, die Kettensäge läuft unrund.", "My son thinks the chainsaw is running unevenly."]
    source: "Has it ever been serviced?"
    right: "Wurde ⟦sie⟧ schon einmal gewartet?"
    wrong: ["Wurde ⟦er⟧ schon einmal gewartet?", "Wurde ⟦es⟧ schon einmal gewartet?"]
  - history:
      - [customer, de, "Das Fahrrad meiner Tochter quietscht laut.", "My daughter's bicycle squeaks loudly."]
    source: "Has it ever been serviced?"
    right: "Wurde ⟦es⟧ schon einmal gewartet?"
    wrong: ["Wurde ⟦er⟧ schon einmal gewartet?", "Wurde ⟦sie⟧ schon einmal gewartet?"]
  - history:
      - [customer, de, "Ich möchte einen Spiegel in die Schweiz verschicken.", "I'd like to send a mirror to Switzerland."]
    source: "How much does it weigh?"
    right: "Wie viel wiegt ⟦er⟧?"
    wrong: ["Wie viel wiegt ⟦sie⟧?", "Wie viel wiegt ⟦es⟧?"]
  - history:
      - [customer, de, "Ich will meinem Bruder eine Skulptur schicken.", "I want to send my brother a sculpture."]
    source: "How much does it weigh?"
    right: "Wie viel wiegt ⟦sie⟧?"
    wrong: ["Wie viel wiegt ⟦er⟧?", "Wie viel wiegt ⟦es⟧?"]
  - history:
      - [customer, de, "Ein Gemälde soll zu meiner Schwester gebracht werden.", "A painting needs to be taken to my sister."]
    source: "How much does it weigh?"
    right: "Wie viel wiegt ⟦es⟧?"
    wrong: ["Wie viel wiegt ⟦er⟧?", "Wie viel wiegt ⟦sie⟧?"]

term:
  - history:
      - [customer, de, "Mein Handy findet seit gestern kein Netz.", "My mobile phone hasn't found a network since yesterday."]
    source: "Does the mobile phone work with a different card?"
    right: "Funktioniert das ⟦Handy⟧ mit einer anderen Karte?"
    wrong: ["Funktioniert das ⟦Mobiltelefon⟧ mit einer anderen Karte?"]
  - history:
      - [customer, de, "Mein Mobiltelefon findet seit gestern kein Netz.", "My mobile phone hasn't found a network since yesterday."]
    source: "Does the mobile phone work with a different card?"
    right: "Funktioniert das ⟦Mobiltelefon⟧ mit einer anderen Karte?"
    wrong: ["Funktioniert das ⟦Handy⟧ mit einer anderen Karte?"]
  - history:
      - [customer, de, "Wann kommt endlich unser Sofa?", "When is our sofa finally coming?"]
    source: "The sofa leaves the factory next Tuesday."
    right: "Das ⟦Sofa⟧ verlässt nächsten Dienstag das Werk."
    wrong: ["Die ⟦Couch⟧ verlässt nächsten Dienstag das Werk."]
  - history:
      - [customer, de, "Wann kommt endlich unsere Couch?", "When is our sofa finally coming?"]
    source: "The sofa leaves the factory next Tuesday."
    right: "Die ⟦Couch⟧ verlässt nächsten Dienstag das Werk."
    wrong: ["Das ⟦Sofa⟧ verlässt nächsten Dienstag das Werk."]
  - history:
      - [customer, de, "Wir wohnen ganz oben, aber es gibt einen Aufzug.", "We live right at the top, but there is a lift."]
    source: "Is the lift at least two metres high?"
    right: "Ist der ⟦Aufzug⟧ mindestens zwei Meter hoch?"
    wrong: ["Ist der ⟦Fahrstuhl⟧ mindestens zwei Meter hoch?"]
  - history:
      - [customer, de, "Wir wohnen ganz oben, aber es gibt einen Fahrstuhl.", "We live right at the top, but there is a lift."]
    source: "Is the lift at least two metres high?"
    right: "Ist der ⟦Fahrstuhl⟧ mindestens zwei Meter hoch?"
    wrong: ["Ist der ⟦Aufzug⟧ mindestens zwei Meter hoch?"]
  - history:
      - [customer, de, "Ich habe meinen Laptop vor zwei Wochen eingeschickt.", "I sent in my laptop two weeks ago."]
      - [agent, en, "What is the reference number?", "Wie lautet die Vorgangsnummer?"]
      - [customer, de, "48-2217.", "48-2217."]
    source: "The laptop is being tested one last time today."
    right: "Der ⟦Laptop⟧ wird heute ein letztes Mal getestet."
    wrong: ["Das ⟦Notebook⟧ wird heute ein letztes Mal getestet."]
  - history:
      - [customer, de, "Ich habe mein Notebook vor zwei Wochen eingeschickt.", "I sent in my laptop two weeks ago."]
      - [agent, en, "What is the reference number?", "Wie lautet die Vorgangsnummer?"]
      - [customer, de, "48-2217.", "48-2217."]
    source: "The laptop is being tested one last time today."
    right: "Das ⟦Notebook⟧ wird heute ein letztes Mal getestet."
    wrong: ["Der ⟦Laptop⟧ wird heute ein letztes Mal getestet."]
  - history:
      - [customer, de, "Mein neues Passwort wird nicht angenommen.", "My new password isn't being accepted."]
    source: "The password must be at least twelve characters long."
    right: "Das ⟦Passwort⟧ muss mindestens zwölf Zeichen lang sein."
    wrong: ["Das ⟦Kennwort⟧ muss mindestens zwölf Zeichen lang sein."]
  - history:
      - [customer, de, "Mein neues Kennwort wird nicht angenommen.", "My new password isn't being accepted."]
    source: "The password must be at least twelve characters long."
    right: "Das ⟦Kennwort⟧ muss mindestens zwölf Zeichen lang sein."
    wrong: ["Das ⟦Passwort⟧ muss mindestens zwölf Zeichen lang sein."]
  - history:
      - [agent, en, "What can I help with today?", "Wobei kann ich heute helfen?"]
      - [customer, de, "Auf meinem Bildschirm sind lauter grüne Streifen.", "There are green stripes all over my monitor."]
    source: "Is the monitor connected via HDMI?"
    right: "Ist der ⟦Bildschirm⟧ über HDMI angeschlossen?"
    wrong: ["Ist der ⟦Monitor⟧ über HDMI angeschlossen?"]
  - history:
      - [agent, en, "What can I help with today?", "Wobei kann ich heute helfen?"]
      - [customer, de, "Auf meinem Monitor sind lauter grüne Streifen.", "There are green stripes all over my monitor."]
    source: "Is the monitor connected via HDMI?"
    right: "Ist der ⟦Monitor⟧ über HDMI angeschlossen?"
    wrong: ["Ist der ⟦Bildschirm⟧ über HDMI angeschlossen?"]
  - history:
      - [customer, de, "Ich habe den Kassenbon leider weggeworfen.", "Unfortunately I threw away the receipt."]
    source: "An exchange is possible even without the receipt."
    right: "Ein Umtausch ist auch ohne den ⟦Kassenbon⟧ möglich."
    wrong: ["Ein Umtausch ist auch ohne den ⟦Kassenzettel⟧ möglich."]
  - history:
      - [customer, de, "Ich habe den Kassenzettel leider weggeworfen.", "Unfortunately I threw away the receipt."]
    source: "An exchange is possible even without the receipt."
    right: "Ein Umtausch ist auch ohne den ⟦Kassenzettel⟧ möglich."
    wrong: ["Ein Umtausch ist auch ohne den ⟦Kassenbon⟧ möglich."]
  - history:
      - [customer, de, "Mir wurde meine Geldbörse gestohlen.", "My wallet has been stolen."]
      - [agent, en, "I'm blocking all the cards immediately.", "Ich sperre sofort alle Karten."]
      - [customer, de, "Danke, ich bin ganz durcheinander.", "Thanks, I'm all in a muddle."]
    source: "Where was the wallet stolen?"
    right: "Wo wurde die ⟦Geldbörse⟧ gestohlen?"
    wrong: ["Wo wurde das ⟦Portemonnaie⟧ gestohlen?"]
  - history:
      - [customer, de, "Mir wurde mein Portemonnaie gestohlen.", "My wallet has been stolen."]
      - [agent, en, "I'm blocking all the cards immediately.", "Ich sperre sofort alle Karten."]
      - [customer, de, "Danke, ich bin ganz durcheinander.", "Thanks, I'm all in a muddle."]
    source: "Where was the wallet stolen?"
    right: "Wo wurde das ⟦Portemonnaie⟧ gestohlen?"
    wrong: ["Wo wurde die ⟦Geldbörse⟧ gestohlen?"]
  - history:
      - [customer, de, "In dem Set fehlen zwei Schraubenzieher.", "Two screwdrivers are missing from the set."]
    source: "We'll send the missing screwdrivers out today."
    right: "Wir verschicken die fehlenden ⟦Schraubenzieher⟧ noch heute."
    wrong: ["Wir verschicken die fehlenden ⟦Schraubendreher⟧ noch heute."]
  - history:
      - [customer, de, "In dem Set fehlen zwei Schraubendreher.", "Two screwdrivers are missing from the set."]
    source: "We'll send the missing screwdrivers out today."
    right: "Wir verschicken die fehlenden ⟦Schraubendreher⟧ noch heute."
    wrong: ["Wir verschicken die fehlenden ⟦Schraubenzieher⟧ noch heute."]
  - history:
      - [customer, de, "Der versprochene Rabatt wurde nicht abgezogen.", "The promised discount wasn't deducted."]
    source: "The discount only applies to orders over fifty euros."
    right: "Der ⟦Rabatt⟧ gilt nur für Bestellungen über fünfzig Euro."
    wrong: ["Der ⟦Preisnachlass⟧ gilt nur für Bestellungen über fünfzig Euro."]
  - history:
      - [customer, de, "Der versprochene Preisnachlass wurde nicht abgezogen.", "The promised discount wasn't deducted."]
    source: "The discount only applies to orders over fifty euros."
    right: "Der ⟦Preisnachlass⟧ gilt nur für Bestellungen über fünfzig Euro."
    wrong: ["Der ⟦Rabatt⟧ gilt nur für Bestellungen über fünfzig Euro."]
  - history:
      - [customer, de, "Ich möchte meinen Kredit früher zurückzahlen.", "I'd like to pay off my loan early."]
    source: "When was the loan taken out?"
    right: "Wann wurde der ⟦Kredit⟧ aufgenommen?"
    wrong: ["Wann wurde das ⟦Darlehen⟧ aufgenommen?"]
  - history:
      - [customer, de, "Ich möchte mein Darlehen früher zurückzahlen.", "I'd like to pay off my loan early."]
    source: "When was the loan taken out?"
    right: "Wann wurde das ⟦Darlehen⟧ aufgenommen?"
    wrong: ["Wann wurde der ⟦Kredit⟧ aufgenommen?"]
  - history:
      - [customer, de, "Ich habe drei Fahrkarten nach Dresden gekauft.", "I bought three tickets to Dresden."]
      - [customer, de, "Jetzt können wir aber erst einen Tag später los.", "But now we can't leave until a day later."]
    source: "The tickets are valid on both days."
    right: "Die ⟦Fahrkarten⟧ sind an beiden Tagen gültig."
    wrong: ["Die ⟦Fahrscheine⟧ sind an beiden Tagen gültig."]
  - history:
      - [customer, de, "Ich habe drei Fahrscheine nach Dresden gekauft.", "I bought three tickets to Dresden."]
      - [customer, de, "Jetzt können wir aber erst einen Tag später los.", "But now we can't leave until a day later."]
    source: "The tickets are valid on both days."
    right: "Die ⟦Fahrscheine⟧ sind an beiden Tagen gültig."
    wrong: ["Die ⟦Fahrkarten⟧ sind an beiden Tagen gültig."]
  - history:
      - [customer, de, "Ich habe eben vier Fotos vom Schaden hochgeladen.", "I've just uploaded four pictures of the damage."]
    source: "Unfortunately, the pictures are too dark."
    right: "Leider sind die ⟦Fotos⟧ zu dunkel."
    wrong: ["Leider sind die ⟦Bilder⟧ zu dunkel."]
  - history:
      - [customer, de, "Ich habe eben vier Bilder vom Schaden hochgeladen.", "I've just uploaded four pictures of the damage."]
    source: "Unfortunately, the pictures are too dark."
    right: "Leider sind die ⟦Bilder⟧ zu dunkel."
    wrong: ["Leider sind die ⟦Fotos⟧ zu dunkel."]
  - history:
      - [customer, de, "Der Klempner wollte um neun hier sein.", "The plumber was going to be here at nine."]
    source: "The plumber is stuck in traffic and will be there shortly."
    right: "Der ⟦Klempner⟧ steht im Stau und ist gleich da."
    wrong: ["Der ⟦Installateur⟧ steht im Stau und ist gleich da."]
  - history:
      - [customer, de, "Der Installateur wollte um neun hier sein.", "The plumber was going to be here at nine."]
    source: "The plumber is stuck in traffic and will be there shortly."
    right: "Der ⟦Installateur⟧ steht im Stau und ist gleich da."
    wrong: ["Der ⟦Klempner⟧ steht im Stau und ist gleich da."]
  - history:
      - [customer, de, "Ich habe eine falsche Adresse angegeben.", "I gave the wrong address."]
      - [agent, en, "Nothing has been shipped yet.", "Es wurde noch nichts versendet."]
      - [customer, de, "Zum Glück!", "Thank goodness!"]
    source: "What is the correct address?"
    right: "Wie lautet die richtige ⟦Adresse⟧?"
    wrong: ["Wie lautet die richtige ⟦Anschrift⟧?"]
  - history:
      - [customer, de, "Ich habe eine falsche Anschrift angegeben.", "I gave the wrong address."]
      - [agent, en, "Nothing has been shipped yet.", "Es wurde noch nichts versendet."]
      - [customer, de, "Zum Glück!", "Thank goodness!"]
    source: "What is the correct address?"
    right: "Wie lautet die richtige ⟦Anschrift⟧?"
    wrong: ["Wie lautet die richtige ⟦Adresse⟧?"]
  - history:
      - [customer, de, "Ginge die Lieferung auch am Samstag?", "Would delivery on Saturday be possible too?"]
    source: "On Saturday we only deliver until two."
    right: "Am ⟦Samstag⟧ liefern wir nur bis zwei Uhr."
    wrong: ["Am ⟦Sonnabend⟧ liefern wir nur bis zwei Uhr."]
  - history:
      - [customer, de, "Ginge die Lieferung auch am Sonnabend?", "Would delivery on Saturday be possible too?"]
    source: "On Saturday we only deliver until two."
    right: "Am ⟦Sonnabend⟧ liefern wir nur bis zwei Uhr."
    wrong: ["Am ⟦Samstag⟧ liefern wir nur bis zwei Uhr."]
  - history:
      - [customer, de, "Die Orangen in meiner Obstkiste waren verschimmelt.", "The oranges in my fruit box were mouldy."]
    source: "Of course we won't charge for the oranges."
    right: "Die ⟦Orangen⟧ berechnen wir natürlich nicht."
    wrong: ["Die ⟦Apfelsinen⟧ berechnen wir natürlich nicht."]
  - history:
      - [customer, de, "Die Apfelsinen in meiner Obstkiste waren verschimmelt.", "The oranges in my fruit box were mouldy."]
    source: "Of course we won't charge for the oranges."
    right: "Die ⟦Apfelsinen⟧ berechnen wir natürlich nicht."
    wrong: ["Die ⟦Orangen⟧ berechnen wir natürlich nicht."]
  - history:
      - [customer, de, "Bei meinen Turnschuhen löst sich die Sohle.", "The sole is coming off my trainers."]
    source: "How often have the trainers been worn?"
    right: "Wie oft wurden die ⟦Turnschuhe⟧ getragen?"
    wrong: ["Wie oft wurden die ⟦Sportschuhe⟧ getragen?"]
  - history:
      - [customer, de, "Bei meinen Sportschuhen löst sich die Sohle.", "The sole is coming off my trainers."]
    source: "How often have the trainers been worn?"
    right: "Wie oft wurden die ⟦Sportschuhe⟧ getragen?"
    wrong: ["Wie oft wurden die ⟦Turnschuhe⟧ getragen?"]
  - history:
      - [customer, de, "Im Karton lag keine Bedienungsanleitung.", "There was no manual in the box."]
      - [agent, en, "Was everything else included?", "War sonst alles dabei?"]
      - [customer, de, "Ja, soweit ich sehe.", "Yes, as far as I can see."]
    source: "The manual can be downloaded from our website."
    right: "Die ⟦Bedienungsanleitung⟧ kann von unserer Website heruntergeladen werden."
    wrong: ["Die ⟦Gebrauchsanweisung⟧ kann von unserer Website heruntergeladen werden."]
  - history:
      - [customer, de, "Im Karton lag keine Gebrauchsanweisung.", "There was no manual in the box."]
      - [agent, en, "Was everything else included?", "War sonst alles dabei?"]
      - [customer, de, "Ja, soweit ich sehe.", "Yes, as far as I can see."]
    source: "The manual can be downloaded from our website."
    right: "Die ⟦Gebrauchsanweisung⟧ kann von unserer Website heruntergeladen werden."
    wrong: ["Die ⟦Bedienungsanleitung⟧ kann von unserer Website heruntergeladen werden."]
  - history:
      - [customer, de, "Ich suche eine Telefonanlage für meine Firma.", "I'm looking for a phone system for my company."]
    source: "How many employees does the company have?"
    right: "Wie viele Mitarbeiter hat die ⟦Firma⟧?"
    wrong: ["Wie viele Mitarbeiter hat das ⟦Unternehmen⟧?"]
  - history:
      - [customer, de, "Ich suche eine Telefonanlage für mein Unternehmen.", "I'm looking for a phone system for my company."]
    source: "How many employees does the company have?"
    right: "Wie viele Mitarbeiter hat das ⟦Unternehmen⟧?"
    wrong: ["Wie viele Mitarbeiter hat die ⟦Firma⟧?"]

misleading:
  - history:
      - [customer, de, "Einen Hammer habe ich hier, aber ich komme bei Schritt vier nicht weiter.", "I've got a hammer here, but I'm stuck at step four."]
    source: "The screw goes into the top hole."
    right: "Die ⟦Schraube⟧ kommt in das obere Loch."
    wrong: ["Der ⟦Hammer⟧ kommt in das obere Loch."]
  - history:
      - [customer, de, "Wir reisen spät an. Bekommen wir morgens eine Zeitung?", "We're arriving late. Will we get a newspaper in the morning?"]
    source: "Yes, and the key will be waiting at the front desk."
    right: "Ja, und der ⟦Schlüssel⟧ liegt am Empfang bereit."
    wrong: ["Ja, und die ⟦Zeitung⟧ liegt am Empfang bereit."]
  - history:
      - [customer, de, "Die Seife ist angekommen, aber das war nicht alles.", "The soap has arrived, but that wasn't everything."]
    source: "The towel is being shipped separately."
    right: "Das ⟦Handtuch⟧ wird separat verschickt."
    wrong: ["Die ⟦Seife⟧ wird separat verschickt."]
  - history:
      - [customer, de, "Ich habe nur eine Kerze obendrauf gestellt, und schon hing alles schief.", "I only put a candle on top and everything went lopsided."]
    source: "Does the drawer still open?"
    right: "Lässt sich die ⟦Schublade⟧ noch öffnen?"
    wrong: ["Lässt sich die ⟦Kerze⟧ noch öffnen?"]
  - history:
      - [customer, de, "Der Gürtel passt prima, nur beim Rest klemmt etwas.", "The belt fits fine, it's just that something is jamming on the rest."]
    source: "We can replace the zip within a week."
    right: "Wir können den ⟦Reißverschluss⟧ innerhalb einer Woche austauschen."
    wrong: ["Wir können den ⟦Gürtel⟧ innerhalb einer Woche austauschen."]
  - history:
      - [customer, de, "Das Gerät steht direkt am Fenster und geht nicht an.", "The device is right by the window and won't turn on."]
    source: "Does the power socket work at all?"
    right: "Funktioniert die ⟦Steckdose⟧ überhaupt?"
    wrong: ["Funktioniert das ⟦Fenster⟧ überhaupt?"]
  - history:
      - [courier, de, "Hey, ich stehe unten. Kannst du aufmachen?", "Hey, I'm downstairs. Can you open up?"]
      - [customer, de, "Ich bin gar nicht zu Hause. Können Sie das dem Fahrer erklären?", "I'm not even at home. Can you explain that to the driver?"]
    source: "When will you be back?"
    right: "Wann sind ⟦Sie⟧ zurück?"
    wrong: ["Wann bist ⟦du⟧ zurück?"]
  - history:
      - [technician, de, "Ich bin fertig, du kannst den Fall schließen.", "I'm done, you can close the case."]
      - [customer, de, "Bitte lassen Sie den Fall offen, es rauscht immer noch.", "Please leave the case open, there's still static."]
    source: "Do you hear the noise on every call?"
    right: "Hören ⟦Sie⟧ das Geräusch bei jedem Anruf?"
    wrong: ["Hörst ⟦du⟧ das Geräusch bei jedem Anruf?"]
  - history:
      - [seller, de, "Du hast doch selbst die kleine Größe ausgewählt.", "But you chose the small size yourself."]
      - [agent, en, "I'll take over from here.", "Ich übernehme ab hier."]
      - [customer, de, "Danke, vielleicht können Sie ja vermitteln.", "Thanks, maybe you can mediate."]
    source: "I have your order in front of me."
    right: "Ich habe ⟦Ihre⟧ Bestellung vor mir."
    wrong: ["Ich habe ⟦deine⟧ Bestellung vor mir."]
  - history:
      - [host, de, "Du kannst leider erst ab 18 Uhr rein.", "I'm afraid you can't get in until 6 pm."]
      - [customer, de, "Das war anders vereinbart. Haben Sie eine Alternative für mich?", "That's not what was agreed. Do you have an alternative for me?"]
    source: "I'll find you somewhere else to stay."
    right: "Ich suche ⟦Ihnen⟧ eine andere Unterkunft."
    wrong: ["Ich suche ⟦dir⟧ eine andere Unterkunft."]
  - history:
      - [fitter, de, "Sag mal, hast du die Maße noch irgendwo?", "Say, have you still got the measurements somewhere?"]
      - [customer, de, "Die müssten Sie doch gespeichert haben, ich habe im April alles geschickt.", "You should have those on file, I sent everything in April."]
    source: "Yes, I've found your drawing."
    right: "Ja, ich habe ⟦Ihre⟧ Zeichnung gefunden."
    wrong: ["Ja, ich habe ⟦deine⟧ Zeichnung gefunden."]
  - history:
      - [colleague, de, "Übernimmst du hier? Ich habe gleich Feierabend.", "Will you take over here? I'm about to clock off."]
      - [agent, en, "Yes, I'm here now.", "Ja, ich bin jetzt da."]
      - [customer, de, "Guten Tag, sind Sie jetzt für mein Anliegen zuständig?", "Hello, are you dealing with my request now?"]
    source: "Yes, and you don't need to repeat anything."
    right: "Ja, und ⟦Sie⟧ müssen nichts wiederholen."
    wrong: ["Ja, und ⟦du⟧ musst nichts wiederholen."]
  - history:
      - [agent, en, "Is the mouse wireless?", "Ist die Ratte kabellos?"]
      - [customer, de, "Ja, über Bluetooth.", "Yes, via Bluetooth."]
    source: "Then the mouse probably needs new batteries."
    right: "Dann braucht die ⟦Maus⟧ wahrscheinlich neue Batterien."
    wrong: ["Dann braucht die ⟦Ratte⟧ wahrscheinlich neue Batterien."]
  - history:
      - [customer, de, "Wie kommen wir auf die Insel?", "How do we get to the island?"]
      - [agent, en, "The ferry leaves at half past seven.", "Die Fee legt um halb acht ab."]
      - [customer, de, "Und wie lange dauert das?", "And how long does that take?"]
    source: "The ferry takes just under an hour."
    right: "Die ⟦Fähre⟧ braucht knapp eine Stunde."
    wrong: ["Die ⟦Fee⟧ braucht knapp eine Stunde."]
  - history:
      - [agent, en, "Is the shower still leaking?", "Ist die Treppe noch undicht?"]
      - [customer, de, "Im Bad steht jedenfalls wieder Wasser.", "There's water in the bathroom again, at any rate."]
    source: "Our caretaker will look at the shower today."
    right: "Unser Hausmeister sieht sich die ⟦Dusche⟧ heute an."
    wrong: ["Unser Hausmeister sieht sich die ⟦Treppe⟧ heute an."]
  - history:
      - [agent, en, "The signature is missing on page three.", "Auf Seite drei fehlt die Überschrift."]
      - [customer, de, "Geht es auch so?", "Will it do as it is?"]
    source: "Without the signature we can't process anything."
    right: "Ohne die ⟦Unterschrift⟧ können wir nichts bearbeiten."
    wrong: ["Ohne die ⟦Überschrift⟧ können wir nichts bearbeiten."]
  - history:
      - [agent, en, "The ladder is back in stock.", "Das Leder ist wieder auf Lager."]
      - [customer, de, "Wie hoch komme ich damit?", "How high can I get with that?"]
    source: "The ladder is four metres long."
    right: "Die ⟦Leiter⟧ ist vier Meter lang."
    wrong: ["Das ⟦Leder⟧ ist vier Meter lang."]
  - history:
      - [customer, de, "Was gehört alles zur Skiausrüstung?", "What does the ski equipment include?"]
      - [agent, en, "A helmet is always included.", "Ein Hamster ist immer dabei."]
    source: "The helmet is available in three sizes."
    right: "Der ⟦Helm⟧ ist in drei Größen erhältlich."
    wrong: ["Der ⟦Hamster⟧ ist in drei Größen erhältlich."]

glossary:
  - {en: "account", de: "Kundenkonto", source: "Your account has been active again since this morning.", forms: ["Kundenkonto"]}
  - {en: "parcel", de: "Sendung", source: "The parcel was handed to a neighbour at noon.", forms: ["Sendung"]}
  - {en: "invoice", de: "Abrechnungsbeleg", source: "You will receive the invoice by email on the first of the month.", forms: ["Abrechnungsbeleg"]}
  - {en: "technician", de: "Servicefachkraft", source: "A technician will ring your doorbell between eight and ten.", forms: ["Servicefachkraft"]}
  - {en: "warranty", de: "Garantieschutz", source: "The warranty does not cover damage caused by water.", forms: ["Garantieschutz"]}
  - {en: "refund", de: "Rückvergütung", source: "Your refund should arrive within five working days.", forms: ["Rückvergütung"]}
  - {en: "basket", de: "Einkaufstasche", source: "I can see that your basket is still empty.", forms: ["Einkaufstasche"]}
  - {en: "newsletter", de: "Kundenbrief", source: "Our newsletter comes out every second Thursday.", forms: ["Kundenbrief"]}
  - {en: "dashboard", de: "Startübersicht", source: "The dashboard shows how much you have spent so far.", forms: ["Startübersicht"]}
  - {en: "outage", de: "Netzunterbrechung", source: "The outage in your area should be over by this evening.", forms: ["Netzunterbrechung"]}
  - {en: "hotline", de: "Servicetelefon", source: "Our hotline is also staffed on public holidays.", forms: ["Servicetelefon"]}
  - {en: "warehouse", de: "Logistikzentrum", source: "The goods left our warehouse late last night.", forms: ["Logistikzentrum"]}
  - {en: "deposit", de: "Sicherheitsleistung", source: "We will release the deposit once the flat has been inspected.", forms: ["Sicherheitsleistung"]}
  - {en: "overdraft", de: "Dispositionsrahmen", source: "Your overdraft was raised to two thousand euros yesterday.", forms: ["Dispositionsrahmen"]}
  - {en: "itinerary", de: "Reiseübersicht", source: "I have attached the updated itinerary to this chat.", forms: ["Reiseübersicht"]}
  - {en: "upholstery", de: "Polsterhülle", source: "The upholstery can be removed and washed at thirty degrees.", forms: ["Polsterhülle"]}
  - {en: "firmware", de: "Gerätesoftware", source: "Please check whether the firmware is up to date.", forms: ["Gerätesoftware"]}
  - {en: "roaming", de: "Auslandsnutzung", source: "In Norway, roaming is included at no extra charge.", forms: ["Auslandsnutzung"]}
  - {en: "checkout", de: "Bestellabschluss", source: "The checkout failed because the session had expired.", forms: ["Bestellabschluss"]}
  - {en: "supervisor", de: "Teamleitung", source: "My supervisor will get in touch with you this afternoon.", forms: ["Teamleitung"]}
  - {en: "survey", de: "Meinungscheck", source: "The survey takes no more than two minutes.", forms: ["Meinungscheck"]}
  - {en: "showroom", de: "Wohnstudio", source: "Our showroom in Leipzig is open until eight today.", forms: ["Wohnstudio"]}
  - {en: "trial", de: "Kennenlernphase", source: "Your trial ends automatically after fourteen days.", forms: ["Kennenlernphase"]}
  - {en: "mortgage", de: "Immobilienfinanzierung", source: "Your mortgage was approved by our head office on Friday.", forms: ["Immobilienfinanzierung"]}
  - {en: "layover", de: "Umsteigepause", source: "The layover in Helsinki lasts about three hours.", forms: ["Umsteigepause"]}
  - {en: "chatbot", de: "Digitalassistent", source: "I'm sorry that our chatbot misunderstood your question.", forms: ["Digitalassistent"]}
  - {en: "username", de: "Anmeldekennung", source: "Your username must not contain any spaces.", forms: ["Anmeldekennung"]}
  - {en: "tracking number", de: "Verfolgungscode", source: "The tracking number only becomes active after the first scan.", forms: ["Verfolgungscode"]}
  - {en: "gift card", de: "Wertkarte", source: "This gift card is valid for three years.", forms: ["Wertkarte"]}
  - {en: "data allowance", de: "Surfvolumen", source: "Your data allowance is almost used up for this month.", forms: ["Surfvolumen"]}
  - {en: "boarding pass", de: "Einsteigeausweis", source: "Please have your boarding pass ready at the gate.", forms: ["Einsteigeausweis"]}
  - {en: "standing order", de: "Serienüberweisung", source: "I have paused the standing order until the end of July.", forms: ["Serienüberweisung"]}
  - {en: "delivery window", de: "Anlieferzeitraum", source: "We will text you the exact delivery window the evening before.", forms: ["Anlieferzeitraum"]}
  - {en: "return label", de: "Rücksendeschein", source: "Just stick the return label on the outside of the box.", forms: ["Rücksendeschein"]}
  - {en: "spare part", de: "Serviceteil", source: "Both spare parts are coming directly from the manufacturer.", forms: ["Serviceteile"]}
  - {en: "loyalty point", de: "Treuestern", source: "You have collected four hundred loyalty points since January.", forms: ["Treuesterne"]}
  - {en: "charging dock", de: "Ladestation", source: "Two charging docks are included with the family bundle.", forms: ["Ladestationen"]}
  - {en: "instalment", de: "Teilbetrag", source: "The last two instalments are due in November and December.", forms: ["Teilbeträge"]}
  - {en: "hinge", de: "Drehbeschlag", source: "The hinges can be adjusted without any tools.", forms: ["Drehbeschläge"]}
  - {en: "passenger", de: "Reisegast", source: "All passengers must be on board by half past five.", forms: ["Reisegäste"]}
  - {en: "licence", de: "Nutzungsrecht", source: "Three of your licences expire at the end of next week.", forms: ["Nutzungsrechte", "Nutzungsrechten"]}
  - {en: "branch", de: "Beratungscenter", source: "The manager of the branch would like to apologise in person.", forms: ["Beratungscenters"]}
  - {en: "notification", de: "Kurzhinweis", source: "You can switch off all notifications in the settings.", forms: ["Kurzhinweise"]}
  - {en: "cartridge", de: "Tintentank", source: "These cartridges last for about six hundred pages each.", forms: ["Tintentanks"]}
  - {en: "transaction", de: "Kontobewegung", source: "I can see two suspicious transactions from last Sunday.", forms: ["Kontobewegungen"]}
  - {en: "excursion", de: "Erlebnistour", source: "All excursions start right outside the hotel.", forms: ["Erlebnistouren"]}
  - {en: "template", de: "Musterlayout", source: "We added twelve new templates last month.", forms: ["Musterlayouts"]}
  - {en: "retailer", de: "Vertriebspartner", source: "You can also buy this model from selected retailers.", forms: ["Vertriebspartnern"]}
  - {en: "subscriber", de: "Vertragskunde", source: "This price is only available for subscribers in Germany.", forms: ["Vertragskunden"]}
  - {en: "shelf", de: "Einlegeboden", source: "The glass shelves can each hold up to ten kilos.", forms: ["Einlegeböden"]}
  - {en: "complaint", de: "Kundenanliegen", source: "Your complaint is now being reviewed by a specialist.", forms: ["Kundenanliegen"]}
  - {en: "cabin", de: "Bordunterkunft", source: "Your cabin is on deck seven, near the stairs.", forms: ["Bordunterkunft"]}
  - {en: "SkyNest", de: "SkyNest", source: "With SkyNest, your holiday snaps are backed up automatically.", forms: ["SkyNest"]}
  - {en: "FlexiSaver", de: "FlexiSaver", source: "You can withdraw money from FlexiSaver at any time.", forms: ["FlexiSaver"]}
  - {en: "Willow", de: "Willow", source: "Our Willow range is also available in walnut.", forms: ["Willow"]}
  - {en: "HomeLink", de: "HomeLink", source: "Please open HomeLink and tap the plus sign.", forms: ["HomeLink"]}
  - {en: "Breeze", de: "Breeze", source: "The Breeze is our quietest fan so far.", forms: ["Breeze"]}
  - {en: "QuickFix", de: "QuickFix", source: "With QuickFix, a cracked display is replaced the same day.", forms: ["QuickFix"]}
  - {en: "Ledgerly", de: "Ledgerly", source: "You can export the figures from Ledgerly as a spreadsheet.", forms: ["Ledgerly"]}
  - {en: "Trailblazer", de: "Trailblazer", source: "The Trailblazer weighs only nine hundred grams.", forms: ["Trailblazer"]}
