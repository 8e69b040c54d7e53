import pytest
import toys
from scripted import Scripted

from cpcc.config import SearchConfig
from cpcc.data.dialogues import Turn
from cpcc.data.vocabulary import SLOTS
from cpcc.data.wording import steering
from cpcc.data.wording.cues import KnownCues, Pair
from cpcc.data.wording.glossary import Glossary
from cpcc.decoding import jobs
from cpcc.decoding.translator import Translator
from cpcc.errors import CpccError
from cpcc.examples.contexts import Message

KNOWN = KnownCues(common_words={}, address={"de": "formal"}, pronouns={"en-de": {}})
TERMS = "en;de;note\naccount;Kundenkonto;\nbattery;Akku;\nbattery pack;Akkusatz;\nGo;Go;a product\n"


def echo(text):
    return [(0.0, text)]


@pytest.fixture
def file(tmp_path):
    def write(text, name="terms.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return write


def taught(write=echo):
    return Scripted(write, system="cpcc", cues=KNOWN)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Both ACCOUNTS, and two batteries", ["ACCOUNTS", "batteries"]),
        ("accounting for an accountant", []),
        ("the battery-packs", ["battery-packs"]),
        ("Go, go, C++ and C", ["Go", "C++"]),
        ("我的账户呢", ["账户"]),
    ],
)
def test_a_term_is_found_when_inflected_and_the_longest_wins(text, found):
    pairs = [
        ("account", "a"),
        ("battery", "b"),
        ("battery pack", "c"),
        ("Go", "Go"),
        ("C++", "C++"),
        ("账户", "d"),
    ]
    glossary = Glossary([Pair(*pair) for pair in pairs], ("en", "de"))
    assert [text[start:end] for start, end, _ in glossary.find(text)] == found


@pytest.mark.parametrize(
    ("language", "term", "obeying", "other"),
    [
        ("de", "Konto", "zwei Konten", "im Kontakt"),
        ("de", "Baum", "unter Bäumen", "im Bau"),
        ("de", "Akku", "das Akkufach", "der Akt"),
        ("de", "Beleg", "mit den Kaufbelegen", "die Belegung"),
        ("de", "Abo", "zwei Abos", "im Labor"),
        ("de", "mobile Daten", "mit mobilen Daten", "mobile Geräte und Daten"),
        ("ru", "посылка", "вашу посылку", "ваш пакет"),
        ("zh", "账户", "您的账户", "您的账号"),
    ],
)
def test_a_translation_obeys_with_any_form_of_the_term(language, term, obeying, other):
    glossary = Glossary([Pair("thing", term)], ("en", language))
    ((*_, entry),) = glossary.find("thing")
    assert glossary.is_obeyed(entry, obeying) and not glossary.is_obeyed(entry, other)


def test_the_model_reads_the_users_cues_before_the_historys(file):
    history = [Turn("customer", "de", "en", "Wo ist mein Konto?", "Where is my account?")]
    memory = file("en\tde\nIs the account new?\tIst der Zugang neu?\nNothing alike\tNichts\n", "memory.tsv")
    assert taught().steered(file(TERMS), "formal", memory)("Is the account old?", history) == (
        "Is the account old? | account = Kundenkonto | Where is my account? = Wo ist mein Konto? "
        "| Is the account new? = Ist der Zugang neu?"
    )


def test_a_result_that_obeys_wins_and_otherwise_the_whole_sentence_is_searched_with_a_slot(file):
    def write(text):
        rivals = [(-1.0, "Zwei Konten"), (-9.0, "Zwei Kundenkonten")]
        return [(0.0, f"Der {SLOTS[0]} ist leer")] if SLOTS[0] in text else rivals

    translator = taught(write).steered(file(TERMS))
    assert translator("Two accounts") == "Zwei Kundenkonten" and len(translator.batches) == 1
    assert translator("The battery is flat") == "Der Akku ist leer" and len(translator.batches) == 3


def test_a_term_that_is_the_same_on_both_sides_never_reaches_the_model(file):
    translator = Scripted(lambda text: [(0.0, text.replace("Go", "Geh").replace("go", "geh"))])
    assert translator.steered(file(TERMS))("Please go to Go") == "Please geh to Go"
    assert translator("Please go to Go") == "Please geh to Geh"


def test_a_model_that_was_taught_no_cues_obeys_a_glossary_too(file):
    released = Translator.load([toys.RELEASED_MODEL]).steered(file(TERMS, encoding="utf-16"))
    assert "Kundenkonto" in released.conversation().translate("en", "Where is my account?")
    assert "account" in released.conversation().translate("de", "Wo ist mein Kundenkonto?")


def test_the_last_correction_counts_at_once_unless_the_conversation_wants_another(file):
    rows = ["Thank you.,Danke.", "Thank you.,Ich danke Ihnen.", "It is here.,Sie ist da."]
    translator = taught().steered(memory=file("\n".join(["en,de", *rows])))
    assert translator("Thank  you.") == "Ich danke Ihnen." and not translator.batches
    assert translator("Thank you. It is here.") == "Ich danke Ihnen. Sie ist da."
    customer = [Turn("customer", "de", "en", "Hast du den Tisch?", "Got the table?")]
    assert translator("Thank you.", customer).startswith("Thank you. | du dich")
    assert translator("It is here.", customer).startswith("It is here. | du dich dir dein | er ihn")


def test_a_memory_may_be_dialogues_and_serves_both_directions(file):
    memory = file("dialogue,source_language,target_language,source,reference\n1,de,en,Grüß Gott,Hi there\n")
    assert taught().steered(memory=memory)("Hi there") == "Grüß Gott"


def test_a_memory_of_dialogues_is_held_to_the_limit(file, monkeypatch):
    monkeypatch.setattr(steering, "MAX_ENTRIES", 1)
    memory = file(
        "dialogue,source_language,target_language,source,reference\n1,de,en,Ja,Yes\n1,de,en,Nein,No\n"
    )
    with pytest.raises(CpccError, match="limit of 1 entries"):
        taught().steered(memory=memory)


@pytest.mark.parametrize(
    ("third", "reader", "expected"),
    [
        ("Hast du Zeit?", "Haben Sie Zeit?", "Haben Sie das?"),
        ("Haben Sie Zeit?", "Hast du Zeit?", "Hast du das?"),
    ],
)
def test_a_close_rival_in_the_readers_form_wins_over_a_third_speakers(third, reader, expected):
    history = [Turn("Uwe", "de", "en", third, "Free?"), Turn("customer", "de", "en", reader, "Free?")]
    wrong = ({"Haben Sie das?", "Hast du das?"} - {expected}).pop()
    assert taught(lambda _: [(-1.0, wrong), (-1.5, expected)])("Got it?", history) == expected


def test_a_cue_that_brings_the_wrong_form_is_dropped():
    history = [Turn("Uwe", "de", "en", "Hast du mein Geld?", "Do you have my money?")]
    history.append(Turn("customer", "de", "en", "Können Sie helfen?", "Can you help?"))
    translator = taught(lambda text: [(0.0, "Dein Geld" if "Hast du" in text else "Das ist Ihr Geld")])
    assert translator("It is your money", history) == "Das ist Ihr Geld" and len(translator.batches) > 1


def test_a_close_rival_in_the_form_that_was_asked_for_wins():
    translator = taught(lambda text: [(-1.0, "Haben Sie das?"), (-2.0, "Hast du das?")])
    assert translator.steered(formality="informal")("Got it?") == "Hast du das?"


def test_each_message_of_a_batch_is_steered_by_itself(file):
    translator = taught().steered(file(TERMS))
    message = Message(Turn("agent", "en", "de", "The account and battery"), [])
    wishes = [([Pair("account", "Zugang")], None), ([], "informal"), ([], None)]
    together = jobs.together(
        [translator.job(message, 1, translator.steering_for("en-de", *w)) for w in wishes]
    )
    assert [best.translation for (best,) in jobs.run(together, translator.answer)] == [
        "The account and battery | account = Zugang | battery = Akku",
        "The account and battery | du dich dir dein | account = Kundenkonto | battery = Akku",
        "The account and battery | account = Kundenkonto | battery = Akku",
    ]
    assert len(translator.batches) == 1


def test_what_cannot_be_honoured_is_refused(file, tmp_path):
    with pytest.raises(CpccError, match="not taught to choose the form of address in de"):
        Scripted(echo).steered(formality="informal")
    with pytest.raises(CpccError, match="no forms of address in en"):
        Scripted(echo, "de-en").steered(formality="informal")
    with pytest.raises(CpccError, match="Give formal or informal"):
        taught().steered(formality="du")
    with pytest.raises(CpccError, match="is not a file"):
        taught().steered(memory=tmp_path / "none.csv")
    for text in "account,Konto\nbattery,Akku\n", "en,fr\naccount,compte\n", "":
        with pytest.raises(CpccError, match="header names each column's language"):
            taught().steered(file(text))


def test_a_glossary_may_name_its_languages_in_words(file):
    path = file("Deutsch;English\nAkku;battery\n")
    ((*_, entry),) = steering.read_glossaries(path, ["en-de"])["en-de"].find("my battery")
    assert list(entry.targets) == ["Akku"]


def test_text_or_a_mapping_in_the_wrong_place_gets_advice():
    translator = Translator([(toys.random_model("transformer"), toys.vocabulary())], SearchConfig())
    for text in "Hello", ["Hello"]:
        with pytest.raises(CpccError, match=r"conversation\(\)"):
            translator.translate(text)
    with pytest.raises(CpccError, match="path of a file, not a dict"):
        translator.steered(glossary={"lamp": "Leuchte"})
