# Model-written customer-support turns, for benchmarks/conversation.py.

address:
  - history:
      - [customer, de, "Guten Abend, findest du meine Buchung auch ohne Nummer?", "Good evening, can you find my booking even without a number?"]
    source: "Which name did you book under?"
    right: "Unter welchem Namen hast ⟦du⟧ gebucht?"
    wrong: ["Unter welchem Namen haben ⟦Sie⟧ gebucht?"]
  - history:
      - [customer, de, "Guten Abend, finden Sie meine Buchung auch ohne Nummer?", "Good evening, can you find my booking even without a number?"]
    source: "Which name did you book under?"
    right: "Unter welchem Namen haben ⟦Sie⟧ gebucht?"
    wrong: ["Unter welchem Namen hast ⟦du⟧ gebucht?"]
  - history:
      - [customer, de, "Erklär mir bitte, warum mein Empfang so schlecht ist.", "Please explain to me why my reception is so bad."]
    source: "Are you indoors or outdoors right now?"
    right: "Bist ⟦du⟧ gerade drinnen oder draußen?"
    wrong: ["Sind ⟦Sie⟧ gerade drinnen oder draußen?"]
  - history:
      - [customer, de, "Erklären Sie mir bitte, warum mein Empfang so schlecht ist.", "Please explain to me why my reception is so bad."]
    source: "Are you indoors or outdoors right now?"
    right: "Sind ⟦Sie⟧ gerade drinnen oder draußen?"
    wrong: ["Bist ⟦du⟧ gerade drinnen oder draußen?"]
  - history:
      - [agent, en, "I need to verify a few details first.", "Ich muss zuerst ein paar Angaben abgleichen."]
      - [customer, de, "Klar, was willst du wissen?", "Sure, what do you want to know?"]
    source: "When were you born?"
    right: "Wann bist ⟦du⟧ geboren?"
    wrong: ["Wann sind ⟦Sie⟧ geboren?"]
  - history:
      - [agent, en, "I need to verify a few details first.", "Ich muss zuerst ein paar Angaben abgleichen."]
      - [customer, de, "Klar, was wollen Sie wissen?", "Sure, what do you want to know?"]
    source: "When were you born?"
    right: "Wann sind ⟦Sie⟧ geboren?"
    wrong: ["Wann bist ⟦du⟧ geboren?"]
  - history:
      - [customer, de, "Hättest du diese Woche noch jemanden für die Montage frei?", "Would you have anyone free for the assembly this week?"]
      - [agent, en, "Let me look at the schedule.", "Ich schaue mal in den Plan."]
      - [customer, de, "Am liebsten nachmittags.", "Preferably in the afternoon."]
    source: "I can offer you Friday at three."
    right: "Ich kann ⟦dir⟧ Freitag um drei anbieten."
    wrong: ["Ich kann ⟦Ihnen⟧ Freitag um drei anbieten."]
  - history:
      - [customer, de, "Hätten Sie diese Woche noch jemanden für die Montage frei?", "Would you have anyone free for the assembly this week?"]
      - [agent, en, "Let me look at the schedule.", "Ich schaue mal in den Plan."]
      - [customer, de, "Am liebsten nachmittags.", "Preferably in the afternoon."]
    source: "I can offer you Friday at three."
    right: "Ich kann ⟦Ihnen⟧ Freitag um drei anbieten."
    wrong: ["Ich kann ⟦dir⟧ Freitag um drei anbieten."]
  - history:
      - [customer, de, "Ich habe dir vorhin die Unterlagen gemailt.", "I emailed you the paperwork earlier."]
    source: "Unfortunately, your message hasn't arrived yet."
    right: "Leider ist ⟦deine⟧ Nachricht noch nicht angekommen."
    wrong: ["Leider ist ⟦Ihre⟧ Nachricht noch nicht angekommen."]
  - history:
      - [customer, de, "Ich habe Ihnen vorhin die Unterlagen gemailt.", "I emailed you the paperwork earlier."]
    source: "Unfortunately, your message hasn't arrived yet."
    right: "Leider ist ⟦Ihre⟧ Nachricht noch nicht angekommen."
    wrong: ["Leider ist ⟦deine⟧ Nachricht noch nicht angekommen."]
  - history:
      - [customer, de, "Verstehst du, warum ich sauer bin? Das ist schon die dritte Verschiebung.", "Do you understand why I'm annoyed? This is the third postponement already."]
    source: "I understand you very well, and I would be annoyed too."
    right: "Ich verstehe ⟦dich⟧ sehr gut, und ich wäre auch verärgert."
    wrong: ["Ich verstehe ⟦Sie⟧ sehr gut, und ich wäre auch verärgert."]
  - history:
      - [customer, de, "Verstehen Sie, warum ich sauer bin? Das ist schon die dritte Verschiebung.", "Do you understand why I'm annoyed? This is the third postponement already."]
    source: "I understand you very well, and I would be annoyed too."
    right: "Ich verstehe ⟦Sie⟧ sehr gut, und ich wäre auch verärgert."
    wrong: ["Ich verstehe ⟦dich⟧ sehr gut, und ich wäre auch verärgert."]
  - history:
      - [customer, de, "Gib mir bitte einen Tipp, die Seite lädt einfach nicht.", "Please give me a tip, the page just won't load."]
      - [customer, de, "Es bleibt alles weiß.", "Everything stays white."]
    source: "Have you already tried a different browser?"
    right: "Hast ⟦du⟧ schon einen anderen Browser ausprobiert?"
    wrong: ["Haben ⟦Sie⟧ schon einen anderen Browser ausprobiert?"]
  - history:
      - [customer, de, "Geben Sie mir bitte einen Tipp, die Seite lädt einfach nicht.", "Please give me a tip, the page just won't load."]
      - [customer, de, "Es bleibt alles weiß.", "Everything stays white."]
    source: "Have you already tried a different browser?"
    right: "Haben ⟦Sie⟧ schon einen anderen Browser ausprobiert?"
    wrong: ["Hast ⟦du⟧ schon einen anderen Browser ausprobiert?"]
  - history:
      - [customer, de, "Meinst du, die Bluse fällt klein aus?", "Do you think the blouse runs small?"]
    source: "What size do you normally wear?"
    right: "Welche Größe trägst ⟦du⟧ normalerweise?"
    wrong: ["Welche Größe tragen ⟦Sie⟧ normalerweise?"]
  - history:
      - [customer, de, "Meinen Sie, die Bluse fällt klein aus?", "Do you think the blouse runs small?"]
    source: "What size do you normally wear?"
    right: "Welche Größe tragen ⟦Sie⟧ normalerweise?"
    wrong: ["Welche Größe trägst ⟦du⟧ normalerweise?"]
  - history:
      - [customer, de, "Ich möchte einen Sparplan anlegen. Berätst du dazu auch?", "I'd like to set up a savings plan. Do you advise on that too?"]
    source: "Certainly. How much do you want to put aside every month?"
    right: "Gern. Wie viel willst ⟦du⟧ jeden Monat zurücklegen?"
    wrong: ["Gern. Wie viel wollen ⟦Sie⟧ jeden Monat zurücklegen?"]
  - history:
      - [customer, de, "Ich möchte einen Sparplan anlegen. Beraten Sie dazu auch?", "I'd like to set up a savings plan. Do you advise on that too?"]
    source: "Certainly. How much do you want to put aside every month?"
    right: "Gern. Wie viel wollen ⟦Sie⟧ jeden Monat zurücklegen?"
    wrong: ["Gern. Wie viel willst ⟦du⟧ jeden Monat zurücklegen?"]
  - history:
      - [customer, de, "Danke für deine schnelle Antwort von gestern.", "Thanks for your quick reply yesterday."]
      - [agent, en, "My pleasure. Is everything working again?", "Sehr gern. Funktioniert wieder alles?"]
      - [customer, de, "Nein, es tropft leider weiter.", "No, unfortunately it's still dripping."]
    source: "Then I'll send someone round to you tomorrow."
    right: "Dann schicke ich morgen jemanden bei ⟦dir⟧ vorbei."
    wrong: ["Dann schicke ich morgen jemanden bei ⟦Ihnen⟧ vorbei."]
  - history:
      - [customer, de, "Danke für Ihre schnelle Antwort von gestern.", "Thanks for your quick reply yesterday."]
      - [agent, en, "My pleasure. Is everything working again?", "Sehr gern. Funktioniert wieder alles?"]
      - [customer, de, "Nein, es tropft leider weiter.", "No, unfortunately it's still dripping."]
    source: "Then I'll send someone round to you tomorrow."
    right: "Dann schicke ich morgen jemanden bei ⟦Ihnen⟧ vorbei."
    wrong: ["Dann schicke ich morgen jemanden bei ⟦dir⟧ vorbei."]
  - history:
      - [customer, de, "Laut Verfolgung wurde zugestellt, aber hier ist nichts. Siehst du da mehr?", "The tracking says delivered, but there's nothing here. Can you see any more than that?"]
    source: "Your neighbour accepted the delivery at noon."
    right: "⟦Dein⟧ Nachbar hat die Lieferung mittags angenommen."
    wrong: ["⟦Ihr⟧ Nachbar hat die Lieferung mittags angenommen."]
  - history:
      - [customer, de, "Laut Verfolgung wurde zugestellt, aber hier ist nichts. Sehen Sie da mehr?", "The tracking says delivered, but there's nothing here. Can you see any more than that?"]
    source: "Your neighbour accepted the delivery at noon."
    right: "⟦Ihr⟧ Nachbar hat die Lieferung mittags angenommen."
    wrong: ["⟦Dein⟧ Nachbar hat die Lieferung mittags angenommen."]
  - history:
      - [customer, de, "Verrätst du mir, wie lange ich noch gebunden bin?", "Will you tell me how much longer I'm tied in for?"]
      - [agent, en, "Until the end of October.", "Bis Ende Oktober."]
    source: "May I ask why you want to leave us?"
    right: "Darf ich fragen, warum ⟦du⟧ uns verlassen willst?"
    wrong: ["Darf ich fragen, warum ⟦Sie⟧ uns verlassen wollen?"]
  - history:
      - [customer, de, "Verraten Sie mir, wie lange ich noch gebunden bin?", "Will you tell me how much longer I'm tied in for?"]
      - [agent, en, "Until the end of October.", "Bis Ende Oktober."]
    source: "May I ask why you want to leave us?"
    right: "Darf ich fragen, warum ⟦Sie⟧ uns verlassen wollen?"
    wrong: ["Darf ich fragen, warum ⟦du⟧ uns verlassen willst?"]
  - history:
      - [agent, en, "The new link is on its way.", "Der neue Link ist unterwegs."]
      - [customer, de, "Warte kurz, bei mir kommt nichts an.", "Wait a second, nothing is coming through on my end."]
    source: "Could you check your spam folder?"
    right: "Könntest ⟦du⟧ in ⟦deinem⟧ Spam-Ordner nachsehen?"
    wrong: ["Könnten ⟦Sie⟧ in ⟦Ihrem⟧ Spam-Ordner nachsehen?"]
  - history:
      - [agent, en, "The new link is on its way.", "Der neue Link ist unterwegs."]
      - [customer, de, "Warten Sie kurz, bei mir kommt nichts an.", "Wait a second, nothing is coming through on my end."]
    source: "Could you check your spam folder?"
    right: "Könnten ⟦Sie⟧ in ⟦Ihrem⟧ Spam-Ordner nachsehen?"
    wrong: ["Könntest ⟦du⟧ in ⟦deinem⟧ Spam-Ordner nachsehen?"]
  - history:
      - [customer, de, "Wenn du mir nicht helfen kannst, wer dann?", "If you can't help me, who can?"]
    source: "I'll put you through to our accounts department."
    right: "Ich verbinde ⟦dich⟧ mit unserer Buchhaltung."
    wrong: ["Ich verbinde ⟦Sie⟧ mit unserer Buchhaltung."]
  - history:
      - [customer, de, "Wenn Sie mir nicht helfen können, wer dann?", "If you can't help me, who can?"]
    source: "I'll put you through to our accounts department."
    right: "Ich verbinde ⟦Sie⟧ mit unserer Buchhaltung."
    wrong: ["Ich verbinde ⟦dich⟧ mit unserer Buchhaltung."]
  - history:
      - [customer, de, "Kennst du dich mit Einbaumöbeln aus?", "Do you know much about fitted furniture?"]
      - [agent, en, "Yes, that's my speciality.", "Ja, das ist mein Fachgebiet."]
      - [customer, de, "Ich suche etwas für eine ganze Wand.", "I'm looking for something for an entire wall."]
    source: "How big is your living room?"
    right: "Wie groß ist ⟦dein⟧ Wohnzimmer?"
    wrong: ["Wie groß ist ⟦Ihr⟧ Wohnzimmer?"]
  - history:
      - [customer, de, "Kennen Sie sich mit Einbaumöbeln aus?", "Do you know much about fitted furniture?"]
      - [agent, en, "Yes, that's my speciality.", "Ja, das ist mein Fachgebiet."]
      - [customer, de, "Ich suche etwas für eine ganze Wand.", "I'm looking for something for an entire wall."]
    source: "How big is your living room?"
    right: "Wie groß ist ⟦Ihr⟧ Wohnzimmer?"
    wrong: ["Wie groß ist ⟦dein⟧ Wohnzimmer?"]
  - history:
      - [customer, de, "Mein Zug ist ausgefallen. Was rätst du mir jetzt?", "My train has been cancelled. What do you advise me to do now?"]
    source: "You can simply take the next one."
    right: "⟦Du⟧ kannst einfach den nächsten nehmen."
    wrong: ["⟦Sie⟧ können einfach den nächsten nehmen."]
  - history:
      - [customer, de, "Mein Zug ist ausgefallen. Was raten Sie mir jetzt?", "My train has been cancelled. What do you advise me to do now?"]
    source: "You can simply take the next one."
    right: "⟦Sie⟧ können einfach den nächsten nehmen."
    wrong: ["⟦Du⟧ kannst einfach den nächsten nehmen."]
  - history:
      - [customer, de, "Ich muss dir etwas Dringendes melden.", "I have to report something urgent to you."]
      - [agent, en, "What has happened?", "Was ist passiert?"]
      - [customer, de, "Ein Anrufer wollte meine Zugangsdaten haben.", "A caller wanted my login details."]
    source: "What exactly did you tell him?"
    right: "Was genau hast ⟦du⟧ ihm gesagt?"
    wrong: ["Was genau haben ⟦Sie⟧ ihm gesagt?"]
  - history:
      - [customer, de, "Ich muss Ihnen etwas Dringendes melden.", "I have to report something urgent to you."]
      - [agent, en, "What has happened?", "Was ist passiert?"]
      - [customer, de, "Ein Anrufer wollte meine Zugangsdaten haben.", "A caller wanted my login details."]
    source: "What exactly did you tell him?"
    right: "Was genau haben ⟦Sie⟧ ihm gesagt?"
    wrong: ["Was genau hast ⟦du⟧ ihm gesagt?"]
  - history:
      - [customer, de, "Mach dir keinen Stress, ich kann warten.", "Don't stress yourself, I can wait."]
    source: "That's very kind of you."
    right: "Das ist sehr nett von ⟦dir⟧."
    wrong: ["Das ist sehr nett von ⟦Ihnen⟧."]
  - history:
      - [customer, de, "Machen Sie sich keinen Stress, ich kann warten.", "Don't stress yourself, I can wait."]
    source: "That's very kind of you."
    right: "Das ist sehr nett von ⟦Ihnen⟧."
    wrong: ["Das ist sehr nett von ⟦dir⟧."]
  - history:
      - [customer, de, "Denkst du, eine Reparatur lohnt sich überhaupt noch?", "Do you think a repair is even worth it any more?"]
      - [customer, de, "Neu würde mich das Ganze 300 Euro kosten.", "Buying new would cost me 300 euros."]
    source: "If I were you, I would buy a new one."
    right: "An ⟦deiner⟧ Stelle würde ich neu kaufen."
    wrong: ["An ⟦Ihrer⟧ Stelle würde ich neu kaufen."]
  - history:
      - [customer, de, "Denken Sie, eine Reparatur lohnt sich überhaupt noch?", "Do you think a repair is even worth it any more?"]
      - [customer, de, "Neu würde mich das Ganze 300 Euro kosten.", "Buying new would cost me 300 euros."]
    source: "If I were you, I would buy a new one."
    right: "An ⟦Ihrer⟧ Stelle würde ich neu kaufen."
    wrong: ["An ⟦deiner⟧ Stelle würde ich neu kaufen."]
  - history:
      - [customer, de, "Zeigst du mir, wie ich weitere Leute ins Projekt hole?", "Will you show me how to bring more people into the project?"]
    source: "As the owner, you can invite your colleagues yourself."
    right: "Als Inhaber kannst ⟦du⟧ ⟦deine⟧ Kollegen selbst einladen."
    wrong: ["Als Inhaber können ⟦Sie⟧ ⟦Ihre⟧ Kollegen selbst einladen."]
  - history:
      - [customer, de, "Zeigen Sie mir, wie ich weitere Leute ins Projekt hole?", "Will you show me how to bring more people into the project?"]
    source: "As the owner, you can invite your colleagues yourself."
    right: "Als Inhaber können ⟦Sie⟧ ⟦Ihre⟧ Kollegen selbst einladen."
    wrong: ["Als Inhaber kannst ⟦du⟧ ⟦deine⟧ Kollegen selbst einladen."]

pronoun:
  - history:
      - [customer, de, "Der Kühlschrank kühlt kaum noch.", "The fridge is barely cooling any more."]
    source: "Does it make any unusual noises?"
    right: "Macht ⟦er⟧ ungewöhnliche Geräusche?"
    wrong: ["Macht ⟦sie⟧ ungewöhnliche Geräusche?", "Macht ⟦es⟧ ungewöhnliche Geräusche?"]
  - history:
      - [customer, de, "Unsere Wärmepumpe fällt immer wieder aus.", "Our heat pump keeps cutting out."]
    source: "Does it make any unusual noises?"
    right: "Macht ⟦sie⟧ ungewöhnliche Geräusche?"
    wrong: ["Macht ⟦er⟧ ungewöhnliche Geräusche?", "Macht ⟦es⟧ ungewöhnliche Geräusche?"]
  - history:
      - [customer, de, "Das Klimagerät bläst nur lauwarm.", "The air conditioner only blows lukewarm."]
    source: "Does it make any unusual noises?"
    right: "Macht ⟦es⟧ ungewöhnliche Geräusche?"
    wrong: ["Macht ⟦er⟧ ungewöhnliche Geräusche?", "Macht ⟦sie⟧ ungewöhnliche Geräusche?"]
  - history:
      - [customer, de, "Der Pullover gefällt mir, nur nicht in Gelb.", "I like the jumper, just not in yellow."]
    source: "We also have it in dark blue."
    right: "Wir haben ⟦ihn⟧ auch in Dunkelblau."
    wrong: ["Wir haben ⟦sie⟧ auch in Dunkelblau.", "Wir haben ⟦es⟧ auch in Dunkelblau."]
  - history:
      - [customer, de, "Die Strickweste ist schön, aber zu hell.", "The knitted waistcoat is nice, but too light."]
    source: "We also have it in dark blue."
    right: "Wir haben ⟦sie⟧ auch in Dunkelblau."
    wrong: ["Wir haben ⟦ihn⟧ auch in Dunkelblau.", "Wir haben ⟦es⟧ auch in Dunkelblau."]
  - history:
      - [customer, de, "Gibt es das Hemd nur gestreift?", "Does the shirt only come in stripes?"]
    source: "We also have it in dark blue."
    right: "Wir haben ⟦es⟧ auch in Dunkelblau."
    wrong: ["Wir haben ⟦ihn⟧ auch in Dunkelblau.", "Wir haben ⟦sie⟧ auch in Dunkelblau."]
  - history:
      - [agent, en, "Hello, which booking is this about?", "Hallo, um welche Buchung geht es?"]
      - [customer, de, "Ich kann meinen Flug krankheitsbedingt nicht antreten.", "I can't take my flight because I'm ill."]
    source: "I can rebook it for June at no extra cost."
    right: "Ich kann ⟦ihn⟧ ohne Aufpreis auf Juni umbuchen."
    wrong: ["Ich kann ⟦sie⟧ ohne Aufpreis auf Juni umbuchen.", "Ich kann ⟦es⟧ ohne Aufpreis auf Juni umbuchen."]
  - history:
      - [agent, en, "Hello, which booking is this about?", "Hallo, um welche Buchung geht es?"]
      - [customer, de, "Unsere Kreuzfahrt passt zeitlich nicht mehr.", "The timing of our cruise no longer works."]
    source: "I can rebook it for June at no extra cost."
    right: "Ich kann ⟦sie⟧ ohne Aufpreis auf Juni umbuchen."
    wrong: ["Ich kann ⟦ihn⟧ ohne Aufpreis auf Juni umbuchen.", "Ich kann ⟦es⟧ ohne Aufpreis auf Juni umbuchen."]
  - history:
      - [agent, en, "Hello, which booking is this about?", "Hallo, um welche Buchung geht es?"]
      - [customer, de, "Ich habe das Hotelzimmer zu früh reserviert.", "I reserved the hotel room for too early a date."]
    source: "I can rebook it for June at no extra cost."
    right: "Ich kann ⟦es⟧ ohne Aufpreis auf Juni umbuchen."
    wrong: ["Ich kann ⟦ihn⟧ ohne Aufpreis auf Juni umbuchen.", "Ich kann ⟦sie⟧ ohne Aufpreis auf Juni umbuchen."]
  - history:
      - [customer, de, "Mein Scanner reagiert überhaupt nicht.", "My scanner isn't responding at all."]
    source: "Does it show up in the system settings?"
    right: "Wird ⟦er⟧ in den Systemeinstellungen angezeigt?"
    wrong: ["Wird ⟦sie⟧ in den Systemeinstellungen angezeigt?", "Wird ⟦es⟧ in den Systemeinstellungen angezeigt?"]
  - history:
      - [customer, de, "Die Tastatur ist angeschlossen, tut aber nichts.", "The keyboard is plugged in but does nothing."]
    source: "Does it show up in the system settings?"
    right: "Wird ⟦sie⟧ in den Systemeinstellungen angezeigt?"
    wrong: ["Wird ⟦er⟧ in den Systemeinstellungen angezeigt?", "Wird ⟦es⟧ in den Systemeinstellungen angezeigt?"]
  - history:
      - [customer, de, "Mein Mikrofon bleibt seit heute stumm.", "My microphone has been silent since today."]
    source: "Does it show up in the system settings?"
    right: "Wird ⟦es⟧ in den Systemeinstellungen angezeigt?"
    wrong: ["Wird ⟦er⟧ in den Systemeinstellungen angezeigt?", "Wird ⟦sie⟧ in den Systemeinstellungen angezeigt?"]
  - history:
      - [customer, de, "Ist der Stuhl nur furniert?", "Is the chair just veneered?"]
    source: "No, it is made entirely of solid larch."
    right: "Nein, ⟦er⟧ besteht komplett aus massiver Lärche."
    wrong: ["Nein, ⟦sie⟧ besteht komplett aus massiver Lärche.", "Nein, ⟦es⟧ besteht komplett aus massiver Lärche."]
  - history:
      - [customer, de, "Die Gartenbank ist hoffentlich nicht beschichtet, oder?", "The garden bench isn't laminated, I hope?"]
    source: "No, it is made entirely of solid larch."
    right: "Nein, ⟦sie⟧ besteht komplett aus massiver Lärche."
    wrong: ["Nein, ⟦er⟧ besteht komplett aus massiver Lärche.", "Nein, ⟦es⟧ besteht komplett aus massiver Lärche."]
  - history:
      - [customer, de, "Ist das Hochbeet bloß zusammengeleimt?", "Is the raised bed just glued together?"]
    source: "No, it is made entirely of solid larch."
    right: "Nein, ⟦es⟧ besteht komplett aus massiver Lärche."
    wrong: ["Nein, ⟦er⟧ besteht komplett aus massiver Lärche.", "Nein, ⟦sie⟧ besteht komplett aus massiver Lärche."]
  - history:
      - [customer, de, "Mein Zugang wurde ohne Vorwarnung gesperrt.", "My login was blocked without warning."]
    source: "I have just unblocked it."
    right: "Ich habe ⟦ihn⟧ gerade entsperrt."
    wrong: ["Ich habe ⟦sie⟧ gerade entsperrt.", "Ich habe ⟦es⟧ gerade entsperrt."]
  - history:
      - [customer, de, "Ich habe mich dreimal vertippt, jetzt ist die SIM-Karte gesperrt.", "I mistyped three times and now the SIM card is blocked."]
    source: "I have just unblocked it."
    right: "Ich habe ⟦sie⟧ gerade entsperrt."
    wrong: ["Ich habe ⟦ihn⟧ gerade entsperrt.", "Ich habe ⟦es⟧ gerade entsperrt."]
  - history:
      - [customer, de, "Warum ist mein Profil auf einmal gesperrt?", "Why is my profile suddenly blocked?"]
    source: "I have just unblocked it."
    right: "Ich habe ⟦es⟧ gerade entsperrt."
    wrong: ["Ich habe ⟦ihn⟧ gerade entsperrt.", "Ich habe ⟦sie⟧ gerade entsperrt."]
  - history:
      - [customer, de, "Ich habe bei der Abreise meinen Rucksack vergessen.", "I forgot my backpack when I left."]
    source: "Someone handed it in at reception last night."
    right: "Jemand hat ⟦ihn⟧ gestern Abend an der Rezeption abgegeben."
    wrong: ["Jemand hat ⟦sie⟧ gestern Abend an der Rezeption abgegeben.", "Jemand hat ⟦es⟧ gestern Abend an der Rezeption abgegeben."]
  - history:
      - [customer, de, "Ich muss meine Mütze gestern liegen gelassen haben.", "I must have left my hat behind yesterday."]
    source: "Someone handed it in at reception last night."
    right: "Jemand hat ⟦sie⟧ gestern Abend an der Rezeption abgegeben."
    wrong: ["Jemand hat ⟦ihn⟧ gestern Abend an der Rezeption abgegeben.", "Jemand hat ⟦es⟧ gestern Abend an der Rezeption abgegeben."]
  - history:
      - [customer, de, "Wir suchen verzweifelt ein graues Stofftier.", "We're desperately looking for a grey soft toy."]
    source: "Someone handed it in at reception last night."
    right: "Jemand hat ⟦es⟧ gestern Abend an der Rezeption abgegeben."
    wrong: ["Jemand hat ⟦ihn⟧ gestern Abend an der Rezeption abgegeben.", "Jemand hat ⟦sie⟧ gestern Abend an der Rezeption abgegeben."]
  - history:
      - [customer, de, "Mein Wasserkocher rostet innen.", "My kettle is rusting inside."]
    source: "Was it bought online or in one of our shops?"
    right: "Wurde ⟦er⟧ online oder in einem unserer Geschäfte gekauft?"
    wrong: ["Wurde ⟦sie⟧ online oder in einem unserer Geschäfte gekauft?", "Wurde ⟦es⟧ online oder in einem unserer Geschäfte gekauft?"]
  - history:
      - [customer, de, "Die Pfanne hat sich völlig verzogen.", "The frying pan has completely warped."]
    source: "Was it bought online or in one of our shops?"
    right: "Wurde ⟦sie⟧ online oder in einem unserer Geschäfte gekauft?"
    wrong: ["Wurde ⟦er⟧ online oder in einem unserer Geschäfte gekauft?", "Wurde ⟦es⟧ online oder in einem unserer Geschäfte gekauft?"]
  - history:
      - [customer, de, "Das Backblech blättert schon ab.", "The baking tray is already flaking."]
    source: "Was it bought online or in one of our shops?"
    right: "Wurde ⟦es⟧ online oder in einem unserer Geschäfte gekauft?"
    wrong: ["Wurde ⟦er⟧ online oder in einem unserer Geschäfte gekauft?", "Wurde ⟦sie⟧ online oder in einem unserer Geschäfte gekauft?"]
  - history:
      - [customer, de, "Diesen Zuschlag habe ich nie akzeptiert.", "I never accepted this surcharge."]
    source: "We will refund it in full by Friday."
    right: "Wir erstatten ⟦ihn⟧ bis Freitag in voller Höhe."
    wrong: ["Wir erstatten ⟦sie⟧ bis Freitag in voller Höhe.", "Wir erstatten ⟦es⟧ bis Freitag in voller Höhe."]
  - history:
      - [customer, de, "Die Gebühr wurde zu Unrecht berechnet.", "The fee was charged wrongly."]
    source: "We will refund it in full by Friday."
    right: "Wir erstatten ⟦sie⟧ bis Freitag in voller Höhe."
    wrong: ["Wir erstatten ⟦ihn⟧ bis Freitag in voller Höhe.", "Wir erstatten ⟦es⟧ bis Freitag in voller Höhe."]
  - history:
      - [customer, de, "Ich musste das Porto selbst bezahlen.", "I had to pay the postage myself."]
    source: "We will refund it in full by Friday."
    right: "Wir erstatten ⟦es⟧ bis Freitag in voller Höhe."
    wrong: ["Wir erstatten ⟦ihn⟧ bis Freitag in voller Höhe.", "Wir erstatten ⟦sie⟧ bis Freitag in voller Höhe."]
  - history:
      - [agent, en, "What exactly is going wrong?", "Was genau läuft schief?"]
      - [customer, de, "Der neue Treiber stürzt ständig ab.", "The new driver keeps crashing."]
    source: "As a first step, I would reinstall it."
    right: "Als ersten Schritt würde ich ⟦ihn⟧ neu installieren."
    wrong: ["Als ersten Schritt würde ich ⟦sie⟧ neu installieren.", "Als ersten Schritt würde ich ⟦es⟧ neu installieren."]
  - history:
      - [agent, en, "What exactly is going wrong?", "Was genau läuft schief?"]
      - [customer, de, "Die App friert beim Öffnen ein.", "The app freezes on opening."]
    source: "As a first step, I would reinstall it."
    right: "Als ersten Schritt würde ich ⟦sie⟧ neu installieren."
    wrong: ["Als ersten Schritt würde ich ⟦ihn⟧ neu installieren.", "Als ersten Schritt würde ich ⟦es⟧ neu installieren."]
  - history:
      - [agent, en, "What exactly is going wrong?", "Was genau läuft schief?"]
      - [customer, de, "Das Programm ist unerträglich langsam geworden.", "The program has become unbearably slow."]
    source: "As a first step, I would reinstall it."
    right: "Als ersten Schritt würde ich ⟦es⟧ neu installieren."
    wrong: ["Als ersten Schritt würde ich ⟦ihn⟧ neu installieren.", "Als ersten Schritt würde ich ⟦sie⟧ neu installieren."]
  - history:
      - [customer, de, "Muss ich den Kinderwagen selbst zusammenbauen?", "Do I have to put the pram together myself?"]
    source: "Normally it is delivered fully assembled."
    right: "Normalerweise wird ⟦er⟧ fertig montiert geliefert."
    wrong: ["Normalerweise wird ⟦sie⟧ fertig montiert geliefert.", "Normalerweise wird ⟦es⟧ fertig montiert geliefert."]
  - history:
      - [customer, de, "Ich überlege, die Wiege zu nehmen, bin aber handwerklich ungeschickt.", "I'm thinking of getting the cradle, but I'm no good at DIY."]
    source: "Normally it is delivered fully assembled."
    right: "Normalerweise wird ⟦sie⟧ fertig montiert geliefert."
    wrong: ["Normalerweise wird ⟦er⟧ fertig montiert geliefert.", "Normalerweise wird ⟦es⟧ fertig montiert geliefert."]
  - history:
      - [customer, de, "Kommt das Dreirad zerlegt?", "Does the tricycle come disassembled?"]
    source: "Normally it is delivered fully assembled."
    right: "Normalerweise wird ⟦es⟧ fertig montiert geliefert."
    wrong: ["Normalerweise wird ⟦er⟧ fertig montiert geliefert.", "Normalerweise wird ⟦sie⟧ fertig montiert geliefert."]
  - history:
      - [customer, de, "Der Akku hält nur noch ganz kurz.", "The battery only lasts a very short time now."]
    source: "Does it get hot while charging?"
    right: "Wird ⟦er⟧ beim Laden heiß?"
    wrong: ["Wird ⟦sie⟧ beim Laden heiß?", "Wird ⟦es⟧ beim Laden heiß?"]
  - history:
      - [customer, de, "Meine elektrische Zahnbürste ist immer sofort leer.", "My electric toothbrush always runs flat straight away."]
    source: "Does it get hot while charging?"
    right: "Wird ⟦sie⟧ beim Laden heiß?"
    wrong: ["Wird ⟦er⟧ beim Laden heiß?", "Wird ⟦es⟧ beim Laden heiß?"]
  - history:
      - [customer, de, "Das Headset lädt nicht mehr richtig.", "The headset doesn't charge properly any more."]
    source: "Does it get hot while charging?"
    right: "Wird ⟦es⟧ beim Laden heiß?"
    wrong: ["Wird ⟦er⟧ beim Laden heiß?", "Wird ⟦sie⟧ beim Laden heiß?"]
  - history:
      - [customer, de, "Ich möchte den Trockner doch nicht behalten.", "I don't want to keep the dryer after all."]
      - [agent, en, "Is anyone in on Wednesday?", "Ist am Mittwoch jemand da?"]
      - [customer, de, "Ja, ab zehn.", "Yes, from ten."]
    source: "Good, then our haulier will collect it at eleven."
    right: "Gut, dann holt unsere Spedition ⟦ihn⟧ um elf ab."
    wrong: ["Gut, dann holt unsere Spedition ⟦sie⟧ um elf ab.", "Gut, dann holt unsere Spedition ⟦es⟧ um elf ab."]
  - history:
      - [customer, de, "Die Dunstabzugshaube ist zu breit und muss zurück.", "The cooker hood is too wide and has to go back."]
      - [agent, en, "Is anyone in on Wednesday?", "Ist am Mittwoch jemand da?"]
      - [customer, de, "Ja, ab zehn.", "Yes, from ten."]
    source: "Good, then our haulier will collect it at eleven."
    right: "Gut, dann holt unsere Spedition ⟦sie⟧ um elf ab."
    wrong: ["Gut, dann holt unsere Spedition ⟦ihn⟧ um elf ab.", "Gut, dann holt unsere Spedition ⟦es⟧ um elf ab."]
  - history:
      - [customer, de, "Das gemietete Klavier brauchen wir nicht mehr.", "We no longer need the rented piano."]
      - [agent, en, "Is anyone in on Wednesday?", "Ist am Mittwoch jemand da?"]
      - [customer, de, "Ja, ab zehn.", "Yes, from ten."]
    source: "Good, then our haulier will collect it at eleven."
    right: "Gut, dann holt unsere Spedition ⟦es⟧ um elf ab."
    wrong: ["Gut, dann holt unsere Spedition ⟦ihn⟧ um elf ab.", "Gut, dann holt unsere Spedition ⟦sie⟧ um elf ab."]
  - history:
      - [customer, de, "Ich finde den Kostenvoranschlag nicht mehr.", "I can't find the estimate any more."]
      - [agent, en, "Sorry about that.", "Das tut mir leid."]
      - [customer, de, "Schon gut, kann ja passieren.", "That's all right, these things happen."]
    source: "I'll send it again as a PDF straight away."
    right: "Ich sende ⟦ihn⟧ sofort noch einmal als PDF."
    wrong: ["Ich sende ⟦sie⟧ sofort noch einmal als PDF.", "Ich sende ⟦es⟧ sofort noch einmal als PDF."]
  - history:
      - [customer, de, "Die Mahnung habe ich nie bekommen.", "I never received the reminder."]
      - [agent, en, "Sorry about that.", "Das tut mir leid."]
      - [customer, de, "Schon gut, kann ja passieren.", "That's all right, these things happen."]
    source: "I'll send it again as a PDF straight away."
    right: "Ich sende ⟦sie⟧ sofort noch einmal als PDF."
    wrong: ["Ich sende ⟦ihn⟧ sofort noch einmal als PDF.", "Ich sende ⟦es⟧ sofort noch einmal als PDF."]
  - history:
      - [customer, de, "Das Angebot lässt sich nicht öffnen.", "The quote won't open."]
      - [agent, en, "Sorry about that.", "Das tut mir leid."]
      - [customer, de, "Schon gut, kann ja passieren.", "That's all right, these things happen."]
    source: "I'll send it again as a PDF straight away."
    right: "Ich sende ⟦es⟧ sofort noch einmal als PDF."
    wrong: ["Ich sende ⟦ihn⟧ sofort noch einmal als PDF.", "Ich sende ⟦sie⟧ sofort noch einmal als PDF."]
  - history:
      - [customer, de, "Die Malerin hat unseren Teppich bekleckert.", "The decorator splashed our rug."]
    source: "We will have it cleaned at our expense."
    right: "Wir lassen ⟦ihn⟧ auf unsere Kosten reinigen."
    wrong: ["Wir lassen ⟦sie⟧ auf unsere Kosten reinigen.", "Wir lassen ⟦es⟧ auf unsere Kosten reinigen."]
  - history:
      - [customer, de, "Der Monteur hat meine Tischdecke schmutzig gemacht.", "The fitter got my tablecloth dirty."]
    source: "We will have it cleaned at our expense."
    right: "Wir lassen ⟦sie⟧ auf unsere Kosten reinigen."
    wrong: ["Wir lassen ⟦ihn⟧ auf unsere Kosten reinigen.", "Wir lassen ⟦es⟧ auf unsere Kosten reinigen."]
  - history:
      - [customer, de, "Der Handwerker ist auf mein Kissen getreten.", "The workman stepped on my cushion."]
    source: "We will have it cleaned at our expense."
    right: "Wir lassen ⟦es⟧ auf unsere Kosten reinigen."
    wrong: ["Wir lassen ⟦ihn⟧ auf unsere Kosten reinigen.", "Wir lassen ⟦sie⟧ auf unsere Kosten reinigen."]
  - history:
      - [customer, de, "Meine Frau möchte den Plattenspieler umtauschen.", "My wife would like to exchange the record player."]
    source: "Is it still in the original packaging?"
    right: "Ist ⟦er⟧ noch in der Originalverpackung?"
    wrong: ["Ist ⟦sie⟧ noch in der Originalverpackung?", "Ist ⟦es⟧ noch in der Originalverpackung?"]
  - history:
      - [customer, de, "Mein Enkel will die Gitarre doch nicht haben.", "My grandson doesn't want the guitar after all."]
    source: "Is it still in the original packaging?"
    right: "Ist ⟦sie⟧ noch in der Originalverpackung?"
    wrong: ["Ist ⟦er⟧ noch in der Originalverpackung?", "Ist ⟦es⟧ noch in der Originalverpackung?"]
  - history:
      - [customer, de, "Das Teleskop gefällt meiner Nichte leider nicht.", "Unfortunately my niece doesn't like the telescope."]
    source: "Is it still in the original packaging?"
    right: "Ist ⟦es⟧ noch in der Originalverpackung?"
    wrong: ["Ist ⟦er⟧ noch in der Originalverpackung?", "Ist ⟦sie⟧ noch in der Originalverpackung?"]

term:
  - history:
      - [customer, de, "Seit der Installation fährt mein Computer ewig hoch.", "Since the installation my computer takes forever to boot."]
    source: "How much memory does the computer have?"
    right: "Wie viel Arbeitsspeicher hat der ⟦Computer⟧?"
    wrong: ["Wie viel Arbeitsspeicher hat der ⟦Rechner⟧?"]
  - history:
      - [customer, de, "Seit der Installation fährt mein Rechner ewig hoch.", "Since the installation my computer takes forever to boot."]
    source: "How much memory does the computer have?"
    right: "Wie viel Arbeitsspeicher hat der ⟦Rechner⟧?"
    wrong: ["Wie viel Arbeitsspeicher hat der ⟦Computer⟧?"]
  - history:
      - [customer, de, "Unsere Gefriertruhe ist innen völlig vereist.", "Our freezer is completely iced up inside."]
    source: "When was the freezer last defrosted?"
    right: "Wann wurde die ⟦Gefriertruhe⟧ zuletzt abgetaut?"
    wrong: ["Wann wurde die ⟦Tiefkühltruhe⟧ zuletzt abgetaut?"]
  - history:
      - [customer, de, "Unsere Tiefkühltruhe ist innen völlig vereist.", "Our freezer is completely iced up inside."]
    source: "When was the freezer last defrosted?"
    right: "Wann wurde die ⟦Tiefkühltruhe⟧ zuletzt abgetaut?"
    wrong: ["Wann wurde die ⟦Gefriertruhe⟧ zuletzt abgetaut?"]
  - history:
      - [customer, de, "Mein Geschirrspüler pumpt nicht ab.", "My dishwasher isn't draining."]
      - [agent, en, "Is there an error code?", "Gibt es einen Fehlercode?"]
      - [customer, de, "Ja, E24.", "Yes, E24."]
    source: "In that case the dishwasher is probably blocked."
    right: "Dann ist der ⟦Geschirrspüler⟧ wahrscheinlich verstopft."
    wrong: ["Dann ist die ⟦Spülmaschine⟧ wahrscheinlich verstopft."]
  - history:
      - [customer, de, "Meine Spülmaschine pumpt nicht ab.", "My dishwasher isn't draining."]
      - [agent, en, "Is there an error code?", "Gibt es einen Fehlercode?"]
      - [customer, de, "Ja, E24.", "Yes, E24."]
    source: "In that case the dishwasher is probably blocked."
    right: "Dann ist die ⟦Spülmaschine⟧ wahrscheinlich verstopft."
    wrong: ["Dann ist der ⟦Geschirrspüler⟧ wahrscheinlich verstopft."]
  - history:
      - [customer, de, "Der Geldautomat hat meine Karte einbehalten.", "The cash machine has kept my card."]
    source: "Which street is the cash machine in?"
    right: "In welcher Straße steht der ⟦Geldautomat⟧?"
    wrong: ["In welcher Straße steht der ⟦Bankautomat⟧?"]
  - history:
      - [customer, de, "Der Bankautomat hat meine Karte einbehalten.", "The cash machine has kept my card."]
    source: "Which street is the cash machine in?"
    right: "In welcher Straße steht der ⟦Bankautomat⟧?"
    wrong: ["In welcher Straße steht der ⟦Geldautomat⟧?"]
  - history:
      - [customer, de, "Auf meinem Fernseher fehlt die Hälfte der Sender.", "Half the channels are missing on my television."]
    source: "The television needs a new channel scan."
    right: "Der ⟦Fernseher⟧ braucht einen neuen Sendersuchlauf."
    wrong: ["Das ⟦TV-Gerät⟧ braucht einen neuen Sendersuchlauf."]
  - history:
      - [customer, de, "Auf meinem TV-Gerät fehlt die Hälfte der Sender.", "Half the channels are missing on my television."]
    source: "The television needs a new channel scan."
    right: "Das ⟦TV-Gerät⟧ braucht einen neuen Sendersuchlauf."
    wrong: ["Der ⟦Fernseher⟧ braucht einen neuen Sendersuchlauf."]
  - history:
      - [customer, de, "Kann ich zwei Gutscheine auf einmal einlösen?", "Can I redeem two vouchers at once?"]
    source: "Unfortunately, the vouchers cannot be combined."
    right: "Die ⟦Gutscheine⟧ lassen sich leider nicht kombinieren."
    wrong: ["Die ⟦Coupons⟧ lassen sich leider nicht kombinieren."]
  - history:
      - [customer, de, "Kann ich zwei Coupons auf einmal einlösen?", "Can I redeem two vouchers at once?"]
    source: "Unfortunately, the vouchers cannot be combined."
    right: "Die ⟦Coupons⟧ lassen sich leider nicht kombinieren."
    wrong: ["Die ⟦Gutscheine⟧ lassen sich leider nicht kombinieren."]
  - history:
      - [agent, en, "Welcome to the lighting shop chat.", "Willkommen im Chat des Leuchtenshops."]
      - [customer, de, "Sind die Glühbirnen im Preis enthalten?", "Are the light bulbs included in the price?"]
    source: "No, the light bulbs are sold separately."
    right: "Nein, die ⟦Glühbirnen⟧ werden separat verkauft."
    wrong: ["Nein, die ⟦Glühlampen⟧ werden separat verkauft."]
  - history:
      - [agent, en, "Welcome to the lighting shop chat.", "Willkommen im Chat des Leuchtenshops."]
      - [customer, de, "Sind die Glühlampen im Preis enthalten?", "Are the light bulbs included in the price?"]
    source: "No, the light bulbs are sold separately."
    right: "Nein, die ⟦Glühlampen⟧ werden separat verkauft."
    wrong: ["Nein, die ⟦Glühbirnen⟧ werden separat verkauft."]
  - history:
      - [customer, de, "Die Vorhänge schleifen auf dem Boden.", "The curtains drag on the floor."]
      - [agent, en, "By how much?", "Um wie viel?"]
      - [customer, de, "Gut zehn Zentimeter.", "A good ten centimetres."]
    source: "Our tailor can shorten the curtains within a week."
    right: "Unser Schneider kann die ⟦Vorhänge⟧ innerhalb einer Woche kürzen."
    wrong: ["Unser Schneider kann die ⟦Gardinen⟧ innerhalb einer Woche kürzen."]
  - history:
      - [customer, de, "Die Gardinen schleifen auf dem Boden.", "The curtains drag on the floor."]
      - [agent, en, "By how much?", "Um wie viel?"]
      - [customer, de, "Gut zehn Zentimeter.", "A good ten centimetres."]
    source: "Our tailor can shorten the curtains within a week."
    right: "Unser Schneider kann die ⟦Gardinen⟧ innerhalb einer Woche kürzen."
    wrong: ["Unser Schneider kann die ⟦Vorhänge⟧ innerhalb einer Woche kürzen."]
  - history:
      - [customer, de, "Wir sitzen am Gate, und das Flugzeug ist noch nicht mal da.", "We're sitting at the gate and the plane isn't even here yet."]
    source: "The plane will land in about twenty minutes."
    right: "Das ⟦Flugzeug⟧ landet in etwa zwanzig Minuten."
    wrong: ["Der ⟦Flieger⟧ landet in etwa zwanzig Minuten."]
  - history:
      - [customer, de, "Wir sitzen am Gate, und der Flieger ist noch nicht mal da.", "We're sitting at the gate and the plane isn't even here yet."]
    source: "The plane will land in about twenty minutes."
    right: "Der ⟦Flieger⟧ landet in etwa zwanzig Minuten."
    wrong: ["Das ⟦Flugzeug⟧ landet in etwa zwanzig Minuten."]
  - history:
      - [customer, de, "Seit dem letzten Update kann ich nicht mehr speichern.", "Since the last update I can't save any more."]
    source: "We withdrew the update this morning."
    right: "Wir haben das ⟦Update⟧ heute früh zurückgezogen."
    wrong: ["Wir haben die ⟦Aktualisierung⟧ heute früh zurückgezogen."]
  - history:
      - [customer, de, "Seit der letzten Aktualisierung kann ich nicht mehr speichern.", "Since the last update I can't save any more."]
    source: "We withdrew the update this morning."
    right: "Wir haben die ⟦Aktualisierung⟧ heute früh zurückgezogen."
    wrong: ["Wir haben das ⟦Update⟧ heute früh zurückgezogen."]
  - history:
      - [customer, de, "Der Briefträger hat gar nicht geklingelt.", "The postman didn't even ring."]
    source: "Did the postman leave a note?"
    right: "Hat der ⟦Briefträger⟧ eine Benachrichtigung hinterlassen?"
    wrong: ["Hat der ⟦Postbote⟧ eine Benachrichtigung hinterlassen?"]
  - history:
      - [customer, de, "Der Postbote hat gar nicht geklingelt.", "The postman didn't even ring."]
    source: "Did the postman leave a note?"
    right: "Hat der ⟦Postbote⟧ eine Benachrichtigung hinterlassen?"
    wrong: ["Hat der ⟦Briefträger⟧ eine Benachrichtigung hinterlassen?"]
  - history:
      - [customer, de, "Wir hätten gern etwas in der obersten Etage.", "We'd like something on the top floor."]
      - [customer, de, "Am besten mit Blick aufs Meer.", "Ideally with a view of the sea."]
    source: "That floor is being renovated in August."
    right: "Diese ⟦Etage⟧ wird im August renoviert."
    wrong: ["Dieses ⟦Stockwerk⟧ wird im August renoviert."]
  - history:
      - [customer, de, "Wir hätten gern etwas im obersten Stockwerk.", "We'd like something on the top floor."]
      - [customer, de, "Am besten mit Blick aufs Meer.", "Ideally with a view of the sea."]
    source: "That floor is being renovated in August."
    right: "Dieses ⟦Stockwerk⟧ wird im August renoviert."
    wrong: ["Diese ⟦Etage⟧ wird im August renoviert."]
  - history:
      - [customer, de, "Der Umschlag von der Bank war schon aufgerissen.", "The envelope from the bank had already been torn open."]
    source: "Please keep the envelope as evidence."
    right: "Bitte den ⟦Umschlag⟧ als Beweis aufbewahren."
    wrong: ["Bitte das ⟦Kuvert⟧ als Beweis aufbewahren."]
  - history:
      - [customer, de, "Das Kuvert von der Bank war schon aufgerissen.", "The envelope from the bank had already been torn open."]
    source: "Please keep the envelope as evidence."
    right: "Bitte das ⟦Kuvert⟧ als Beweis aufbewahren."
    wrong: ["Bitte den ⟦Umschlag⟧ als Beweis aufbewahren."]
  - history:
      - [customer, de, "Mir fällt meine PIN nicht mehr ein.", "I can't remember my PIN."]
    source: "A new PIN will arrive by post within four days."
    right: "Eine neue ⟦PIN⟧ kommt innerhalb von vier Tagen per Post."
    wrong: ["Eine neue ⟦Geheimzahl⟧ kommt innerhalb von vier Tagen per Post."]
  - history:
      - [customer, de, "Mir fällt meine Geheimzahl nicht mehr ein.", "I can't remember my PIN."]
    source: "A new PIN will arrive by post within four days."
    right: "Eine neue ⟦Geheimzahl⟧ kommt innerhalb von vier Tagen per Post."
    wrong: ["Eine neue ⟦PIN⟧ kommt innerhalb von vier Tagen per Post."]
  - history:
      - [customer, de, "Der Tischler hat die Arbeitsplatte schief eingesetzt.", "The carpenter fitted the worktop crooked."]
      - [agent, en, "That shouldn't have happened.", "Das hätte nicht passieren dürfen."]
      - [customer, de, "Und wie geht es jetzt weiter?", "So what happens now?"]
    source: "The carpenter will come back and put it right."
    right: "Der ⟦Tischler⟧ kommt noch einmal und bessert nach."
    wrong: ["Der ⟦Schreiner⟧ kommt noch einmal und bessert nach."]
  - history:
      - [customer, de, "Der Schreiner hat die Arbeitsplatte schief eingesetzt.", "The carpenter fitted the worktop crooked."]
      - [agent, en, "That shouldn't have happened.", "Das hätte nicht passieren dürfen."]
      - [customer, de, "Und wie geht es jetzt weiter?", "So what happens now?"]
    source: "The carpenter will come back and put it right."
    right: "Der ⟦Schreiner⟧ kommt noch einmal und bessert nach."
    wrong: ["Der ⟦Tischler⟧ kommt noch einmal und bessert nach."]
  - history:
      - [customer, de, "Ich habe 500 Aufkleber mit unserem Logo bestellt.", "I ordered 500 stickers with our logo."]
    source: "The stickers are being printed tomorrow."
    right: "Die ⟦Aufkleber⟧ werden morgen gedruckt."
    wrong: ["Die ⟦Sticker⟧ werden morgen gedruckt."]
  - history:
      - [customer, de, "Ich habe 500 Sticker mit unserem Logo bestellt.", "I ordered 500 stickers with our logo."]
    source: "The stickers are being printed tomorrow."
    right: "Die ⟦Sticker⟧ werden morgen gedruckt."
    wrong: ["Die ⟦Aufkleber⟧ werden morgen gedruckt."]
  - history:
      - [customer, de, "Gibt es in der Ferienwohnung einen Föhn?", "Is there a hairdryer in the holiday flat?"]
    source: "Yes, the hairdryer is hanging in the bathroom."
    right: "Ja, der ⟦Föhn⟧ hängt im Bad."
    wrong: ["Ja, der ⟦Haartrockner⟧ hängt im Bad."]
  - history:
      - [customer, de, "Gibt es in der Ferienwohnung einen Haartrockner?", "Is there a hairdryer in the holiday flat?"]
    source: "Yes, the hairdryer is hanging in the bathroom."
    right: "Ja, der ⟦Haartrockner⟧ hängt im Bad."
    wrong: ["Ja, der ⟦Föhn⟧ hängt im Bad."]
  - history:
      - [customer, de, "Ich lag im Urlaub drei Tage im Krankenhaus.", "I spent three days in hospital while on holiday."]
      - [agent, en, "The travel insurance covers that.", "Das deckt die Reiseversicherung ab."]
      - [customer, de, "Muss ich etwas vorstrecken?", "Do I have to pay anything up front?"]
    source: "No, we pay the hospital directly."
    right: "Nein, wir bezahlen das ⟦Krankenhaus⟧ direkt."
    wrong: ["Nein, wir bezahlen die ⟦Klinik⟧ direkt."]
  - history:
      - [customer, de, "Ich lag im Urlaub drei Tage in der Klinik.", "I spent three days in hospital while on holiday."]
      - [agent, en, "The travel insurance covers that.", "Das deckt die Reiseversicherung ab."]
      - [customer, de, "Muss ich etwas vorstrecken?", "Do I have to pay anything up front?"]
    source: "No, we pay the hospital directly."
    right: "Nein, wir bezahlen die ⟦Klinik⟧ direkt."
    wrong: ["Nein, wir bezahlen das ⟦Krankenhaus⟧ direkt."]
  - history:
      - [customer, de, "Bei meinem Mülleimer ist das Pedal abgebrochen.", "The pedal has broken off my bin."]
    source: "Is it the bin with the steel lid?"
    right: "Ist es der ⟦Mülleimer⟧ mit dem Stahldeckel?"
    wrong: ["Ist es der ⟦Abfalleimer⟧ mit dem Stahldeckel?"]
  - history:
      - [customer, de, "Bei meinem Abfalleimer ist das Pedal abgebrochen.", "The pedal has broken off my bin."]
    source: "Is it the bin with the steel lid?"
    right: "Ist es der ⟦Abfalleimer⟧ mit dem Stahldeckel?"
    wrong: ["Ist es der ⟦Mülleimer⟧ mit dem Stahldeckel?"]
  - history:
      - [customer, de, "Die beiden Lautsprecher brummen, auch wenn keine Musik läuft.", "Both speakers hum even when no music is playing."]
    source: "How far apart are the speakers?"
    right: "Wie weit stehen die ⟦Lautsprecher⟧ auseinander?"
    wrong: ["Wie weit stehen die ⟦Boxen⟧ auseinander?"]
  - history:
      - [customer, de, "Die beiden Boxen brummen, auch wenn keine Musik läuft.", "Both speakers hum even when no music is playing."]
    source: "How far apart are the speakers?"
    right: "Wie weit stehen die ⟦Boxen⟧ auseinander?"
    wrong: ["Wie weit stehen die ⟦Lautsprecher⟧ auseinander?"]

misleading:
  - history:
      - [customer, de, "Ich bin mit der Gießkanne drangestoßen, seitdem kann ich nicht umschalten.", "I knocked it with the watering can and since then I can't change channels."]
    source: "Does the remote control still light up?"
    right: "Leuchtet die ⟦Fernbedienung⟧ noch?"
    wrong: ["Leuchtet die ⟦Gießkanne⟧ noch?"]
  - history:
      - [customer, de, "Die Hausnummer habe ich korrigiert, trotzdem kommt eine Fehlermeldung.", "I've corrected the house number, but I still get an error message."]
    source: "The postcode must have five digits."
    right: "Die ⟦Postleitzahl⟧ muss fünf Ziffern haben."
    wrong: ["Die ⟦Hausnummer⟧ muss fünf Ziffern haben."]
  - history:
      - [customer, de, "Der Teller ist heil geblieben, aber etwas anderes ist verbogen.", "The plate stayed in one piece, but something else is bent."]
    source: "Is the spoon affected?"
    right: "Ist der ⟦Löffel⟧ betroffen?"
    wrong: ["Ist der ⟦Teller⟧ betroffen?"]
  - history:
      - [customer, de, "Schön, dass eine Garage dabei ist. Kann man auch draußen sitzen?", "Nice that a garage is included. Can you sit outside as well?"]
    source: "Yes, the balcony faces south."
    right: "Ja, der ⟦Balkon⟧ geht nach Süden."
    wrong: ["Ja, die ⟦Garage⟧ geht nach Süden."]
  - history:
      - [customer, de, "Den Schal behalte ich, alles andere ging gestern zurück.", "I'm keeping the scarf, everything else went back yesterday."]
    source: "One glove was missing from the return."
    right: "In der Rücksendung fehlte ein ⟦Handschuh⟧."
    wrong: ["In der Rücksendung fehlte ein ⟦Schal⟧."]
  - history:
      - [customer, de, "Ich war gerade im Keller und habe das Klingeln nicht gehört.", "I was in the cellar just then and didn't hear the bell."]
    source: "The notification is in the letterbox."
    right: "Die Benachrichtigung liegt im ⟦Briefkasten⟧."
    wrong: ["Die Benachrichtigung liegt im ⟦Keller⟧."]
  - history:
      - [driver, de, "Ich finde die Einfahrt nicht, kannst du mir weiterhelfen?", "I can't find the driveway, can you help me out?"]
      - [customer, de, "Sagen Sie ihm bitte, dass er hinter der Kirche abbiegen muss.", "Please tell him he needs to turn off behind the church."]
    source: "Thanks, he'll be with you in five minutes."
    right: "Danke, er ist in fünf Minuten bei ⟦Ihnen⟧."
    wrong: ["Danke, er ist in fünf Minuten bei ⟦dir⟧."]
  - history:
      - [guide, de, "Wo steckst du? Die Gruppe wartet schon.", "Where have you got to? The group is already waiting."]
      - [customer, de, "Mir wurde ein anderer Treffpunkt genannt. Würden Sie das bitte klären?", "I was given a different meeting point. Would you please sort that out?"]
    source: "Where exactly are you standing at the moment?"
    right: "Wo genau stehen ⟦Sie⟧ im Moment?"
    wrong: ["Wo genau stehst ⟦du⟧ im Moment?"]
  - history:
      - [developer, de, "Schick mir mal die Logs, dann sage ich dir mehr.", "Send me the logs and I'll tell you more."]
      - [agent, en, "They are attached now.", "Die hängen jetzt an."]
      - [customer, de, "Wissen Sie inzwischen, ob etwas verloren gegangen ist?", "Do you know by now whether anything has been lost?"]
    source: "Your data is completely intact."
    right: "⟦Ihre⟧ Daten sind völlig unversehrt."
    wrong: ["⟦Deine⟧ Daten sind völlig unversehrt."]
  - history:
      - [courier, de, "Ich hab's dir hinter die Tonne gestellt.", "I've put it behind the wheelie bin for you."]
      - [customer, de, "Dort liegt nichts. Ich bitte Sie, der Sache nachzugehen.", "There's nothing there. I'm asking you to look into this."]
    source: "I'll keep you informed."
    right: "Ich halte ⟦Sie⟧ auf dem Laufenden."
    wrong: ["Ich halte ⟦dich⟧ auf dem Laufenden."]
  - history:
      - [electrician, de, "Du musst noch den Zuschlag freigeben, sonst fange ich nicht an.", "You still have to approve the extra charge or I won't start."]
      - [customer, de, "Von Mehrkosten hatten Sie nichts erwähnt.", "You hadn't mentioned anything about additional costs."]
    source: "You won't pay a cent more than agreed."
    right: "⟦Sie⟧ zahlen keinen Cent mehr als vereinbart."
    wrong: ["⟦Du⟧ zahlst keinen Cent mehr als vereinbart."]
  - history:
      - [buyer, de, "Ich habe dir das Geld längst überwiesen.", "I transferred the money to you ages ago."]
      - [agent, en, "I'm checking the incoming payments.", "Ich prüfe die Zahlungseingänge."]
      - [customer, de, "Können Sie mir sagen, ob das stimmt?", "Can you tell me whether that's true?"]
    source: "The money was sent to your old bank."
    right: "Das Geld ging an ⟦Ihre⟧ alte Bank."
    wrong: ["Das Geld ging an ⟦deine⟧ alte Bank."]
  - history:
      - [agent, en, "The bus goes straight to the airport.", "Der Bus fährt direkt zum Friedhof."]
      - [customer, de, "Ist das weit von hier?", "Is that far from here?"]
    source: "The airport is twelve kilometres away."
    right: "Der ⟦Flughafen⟧ ist zwölf Kilometer entfernt."
    wrong: ["Der ⟦Friedhof⟧ ist zwölf Kilometer entfernt."]
  - history:
      - [customer, de, "Mein Besteck ist nicht vollständig.", "My cutlery isn't complete."]
      - [agent, en, "According to the packing list, one fork is missing.", "Laut Packliste fehlt eine Gurke."]
      - [customer, de, "Und was nun?", "And what now?"]
    source: "We'll put the fork in the post tomorrow."
    right: "Wir geben die ⟦Gabel⟧ morgen in die Post."
    wrong: ["Wir geben die ⟦Gurke⟧ morgen in die Post."]
  - history:
      - [agent, en, "Is the cable firmly plugged in?", "Ist das Kamel fest eingesteckt?"]
      - [customer, de, "Hinten sitzt alles fest.", "Everything is tight at the back."]
    source: "Then the cable may be faulty."
    right: "Dann ist vielleicht das ⟦Kabel⟧ defekt."
    wrong: ["Dann ist vielleicht das ⟦Kamel⟧ defekt."]
  - history:
      - [agent, en, "The bathtub will be installed on Monday.", "Die Badehose wird am Montag eingebaut."]
      - [customer, de, "Reichen dafür zwei Leute?", "Are two people enough for that?"]
    source: "Yes, the bathtub only weighs thirty kilos."
    right: "Ja, die ⟦Badewanne⟧ wiegt nur dreißig Kilo."
    wrong: ["Ja, die ⟦Badehose⟧ wiegt nur dreißig Kilo."]
  - history:
      - [agent, en, "The tent sleeps four people.", "Das Zebra bietet Platz für vier Personen."]
      - [customer, de, "Und wenn es stark regnet?", "And if it rains heavily?"]
    source: "The tent is completely waterproof."
    right: "Das ⟦Zelt⟧ ist vollkommen wasserdicht."
    wrong: ["Das ⟦Zebra⟧ ist vollkommen wasserdicht."]
  - history:
      - [customer, de, "Mein Ofen wird nicht heiß genug.", "My oven doesn't get hot enough."]
      - [agent, en, "A thermometer would help us check that.", "Ein Trampolin würde uns helfen, das zu prüfen."]
    source: "The thermometer should stay inside for twenty minutes."
    right: "Das ⟦Thermometer⟧ sollte zwanzig Minuten drinbleiben."
    wrong: ["Das ⟦Trampolin⟧ sollte zwanzig Minuten drinbleiben."]

glossary:
  - {en: "order", de: "Kaufauftrag", source: "Your order was confirmed a few minutes ago.", forms: ["Kaufauftrag"]}
  - {en: "appointment", de: "Besuchsfenster", source: "Your appointment has been moved to next Wednesday.", forms: ["Besuchsfenster"]}
  - {en: "courier", de: "Zustellkraft", source: "The courier will try again tomorrow morning.", forms: ["Zustellkraft"]}
  - {en: "balance", de: "Verfügungsstand", source: "Your balance is shown at the top of the page.", forms: ["Verfügungsstand"]}
  - {en: "wishlist", de: "Merkzettel", source: "Your wishlist is only visible to you.", forms: ["Merkzettel"]}
  - {en: "workshop", de: "Technikzentrum", source: "Our workshop is closed between Christmas and New Year.", forms: ["Technikzentrum"]}
  - {en: "voicemail", de: "Sprachspeicher", source: "Your voicemail picks up after twenty seconds.", forms: ["Sprachspeicher"]}
  - {en: "coverage", de: "Funkversorgung", source: "The coverage in your village will improve considerably this spring.", forms: ["Funkversorgung"]}
  - {en: "luggage", de: "Reisegut", source: "Your luggage will be checked through to Lisbon.", forms: ["Reisegut"]}
  - {en: "reservation", de: "Vormerkung", source: "We can hold the reservation until six this evening.", forms: ["Vormerkung"]}
  - {en: "assembly", de: "Aufbauservice", source: "The assembly costs forty-nine euros and takes about an hour.", forms: ["Aufbauservice"]}
  - {en: "catalogue", de: "Sortimentsbuch", source: "The new catalogue will be published in August.", forms: ["Sortimentsbuch"]}
  - {en: "backup", de: "Sicherungsstand", source: "The most recent backup was created at three in the morning.", forms: ["Sicherungsstand"]}
  - {en: "inbox", de: "Nachrichtencenter", source: "Your inbox is full, so nothing new can come in.", forms: ["Nachrichtencenter"]}
  - {en: "tutorial", de: "Lernstrecke", source: "This tutorial explains the basics in ten minutes.", forms: ["Lernstrecke"]}
  - {en: "insurance", de: "Schutzbrief", source: "The insurance also applies when you are abroad.", forms: ["Schutzbrief"]}
  - {en: "packaging", de: "Transporthülle", source: "Please keep the packaging until everything has been checked.", forms: ["Transporthülle"]}
  - {en: "deadline", de: "Stichtag", source: "The deadline for changes is the fifteenth of March.", forms: ["Stichtag"]}
  - {en: "feedback", de: "Kundenstimme", source: "Your feedback has been passed on to the design team.", forms: ["Kundenstimme"]}
  - {en: "landline", de: "Hausanschluss", source: "Your landline will be switched over on Monday night.", forms: ["Hausanschluss"]}
  - {en: "lounge", de: "Wartesalon", source: "The lounge is directly behind the security check.", forms: ["Wartesalon"]}
  - {en: "diagnosis", de: "Fehlerbefund", source: "The diagnosis is free, even if you decide against repairing it.", forms: ["Fehlerbefund"]}
  - {en: "veneer", de: "Echtholzauflage", source: "The veneer may darken slightly in direct sunlight.", forms: ["Echtholzauflage"]}
  - {en: "payee", de: "Zahlungsgegenseite", source: "The payee is usually credited on the following day.", forms: ["Zahlungsgegenseite"]}
  - {en: "upgrade", de: "Höherstufung", source: "I can offer you a free upgrade for the flight home.", forms: ["Höherstufung"]}
  - {en: "helpdesk", de: "Anwenderbetreuung", source: "Our helpdesk usually replies within one hour.", forms: ["Anwenderbetreuung"]}
  - {en: "clearance", de: "Lagerräumung", source: "The clearance starts online at midnight on Friday.", forms: ["Lagerräumung"]}
  - {en: "waiting list", de: "Nachrückliste", source: "You are currently third on the waiting list.", forms: ["Nachrückliste"]}
  - {en: "credit limit", de: "Kartenrahmen", source: "We can increase your credit limit from next month.", forms: ["Kartenrahmen"]}
  - {en: "notice period", de: "Austrittsfrist", source: "The notice period is four weeks in your case.", forms: ["Austrittsfrist"]}
  - {en: "serial number", de: "Gerätekennung", source: "You will find the serial number underneath the device.", forms: ["Gerätekennung"]}
  - {en: "promo code", de: "Vorteilsschlüssel", source: "Unfortunately, this promo code expired last weekend.", forms: ["Vorteilsschlüssel"]}
  - {en: "exchange rate", de: "Umrechnungssatz", source: "The exchange rate is set every day at noon.", forms: ["Umrechnungssatz"]}
  - {en: "window seat", de: "Aussichtsplatz", source: "I have booked you a window seat in row twelve.", forms: ["Aussichtsplatz"]}
  - {en: "fabric sample", de: "Stoffkarte", source: "We will gladly send you five fabric samples free of charge.", forms: ["Stoffkarten"]}
  - {en: "pickup point", de: "Abholshop", source: "There are three pickup points within walking distance of your home.", forms: ["Abholshops"]}
  - {en: "bank statement", de: "Finanzreport", source: "Your bank statements remain available online for ten years.", forms: ["Finanzreporte", "Finanzreports"]}
  - {en: "bug", de: "Softwaremangel", source: "Both bugs will be fixed in the next release.", forms: ["Softwaremängel"]}
  - {en: "guest", de: "Hausgast", source: "Our guests can use the sauna until ten at night.", forms: ["Hausgäste"]}
  - {en: "handle", de: "Griffleiste", source: "The handles are available in brass or matt black.", forms: ["Griffleisten"]}
  - {en: "attachment", de: "Begleitdatei", source: "Unfortunately, your two attachments could not be opened.", forms: ["Begleitdateien"]}
  - {en: "adviser", de: "Finanzlotse", source: "Would you like to speak to an adviser about this?", forms: ["Finanzlotsen"]}
  - {en: "supplier", de: "Bezugspartner", source: "We are currently negotiating with several suppliers in Portugal.", forms: ["Bezugspartnern"]}
  - {en: "review", de: "Erfahrungsbericht", source: "All reviews are checked before they appear on the site.", forms: ["Erfahrungsberichte"]}
  - {en: "permission", de: "Zugriffsfreigabe", source: "Only administrators can change these permissions for other people.", forms: ["Zugriffsfreigaben"]}
  - {en: "castor", de: "Laufrolle", source: "The soft castors are suitable for wooden floors.", forms: ["Laufrollen"]}
  - {en: "fare", de: "Beförderungsentgelt", source: "Our fares are lowest on Tuesdays and Wednesdays.", forms: ["Beförderungsentgelte"]}
  - {en: "workspace", de: "Teambereich", source: "The name of the workspace can be changed at any time.", forms: ["Teambereichs", "Teambereiches"]}
  - {en: "gasket", de: "Dichtprofil", source: "The old gaskets have become brittle and need replacing.", forms: ["Dichtprofile"]}
  - {en: "handset", de: "Mobilteil", source: "You can connect up to six handsets to the base.", forms: ["Mobilteile", "Mobilteilen"]}
  - {en: "shuttle", de: "Pendelbus", source: "The shuttle runs every thirty minutes from the harbour.", forms: ["Pendelbus"]}
  - {en: "downtime", de: "Wartungspause", source: "The planned downtime will last no longer than two hours.", forms: ["Wartungspause"]}
  - {en: "PennyJar", de: "PennyJar", source: "Every purchase is rounded up automatically once PennyJar is activated.", forms: ["PennyJar"]}
  - {en: "Meadow", de: "Meadow", source: "The Meadow collection is made from recycled cotton.", forms: ["Meadow"]}
  - {en: "SwiftPass", de: "SwiftPass", source: "With SwiftPass, you can skip the queue at the entrance.", forms: ["SwiftPass"]}
  - {en: "TalkMore", de: "TalkMore", source: "Calls to Austria are already included in TalkMore.", forms: ["TalkMore"]}
  - {en: "Lighthouse", de: "Lighthouse", source: "Please restart Lighthouse after the installation has finished.", forms: ["Lighthouse"]}
  - {en: "SoundPebble", de: "SoundPebble", source: "The SoundPebble plays for sixteen hours on one charge.", forms: ["SoundPebble"]}
  - {en: "Taskhive", de: "Taskhive", source: "You can link your calendar to Taskhive in a few clicks.", forms: ["Taskhive"]}
  - {en: "Ember", de: "Ember", source: "The Ember heats a small room in ten minutes.", forms: ["Ember"]}
