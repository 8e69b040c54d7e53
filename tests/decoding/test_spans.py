import pytest

from cpcc.decoding.spans import find_spans, lost_spans, mend


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See (https://a.org/x?y=1&z=%20), or www.b.de.", ["https://a.org/x?y=1&z=%20", "www.b.de"]),
        ("请看shop.example.com/faq，或写信给a.b+1@c-d.co.uk。", ["shop.example.com/faq", "a.b+1@c-d.co.uk"]),
        ("NAME-M, your PRS-ORG-Konto: #PRS_ORG#s EMAIL", ["NAME-M", "PRS-ORG", "#PRS_ORG#", "EMAIL"]),
        ("{name} {{a.b}} ${0} %s %1$d %(n)s", ["{name}", "{{a.b}}", "${0}", "%s", "%1$d", "%(n)s"]),
        ("<NAME> [CITY] ORDER_ID AB-12X", ["<NAME>", "[CITY]", "ORDER_ID", "AB-12X"]),
        ("👨‍👩‍👧👍🏽 🇩🇪 1️⃣ ❤️ :-)", ["👨‍👩‍👧", "👍🏽", "🇩🇪", "1️⃣", "❤️", ":-)"]),
        ("$1,200.50 by 7:05pm, 5-7 days, 555-212-3614.", ["1,200.50", "7:05", "5", "7", "555-212-3614"]),
        ("1Z999AA10123456784 : boutique.fr/aide, 14h30", ["1Z999AA10123456784", "boutique.fr/aide", "14h30"]),
        ("WHERE IS MY CHECK-IN? Note:Please wait...ok, 三 or 3万", []),
    ],
)
def test_spans_are_found_without_the_punctuation_around_them(text, expected):
    assert [span.text for span in find_spans(text)] == expected


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("$12.50 or $1,200.00", "12,50 $ oder 1.200 $"),
        ("1,000 or 1,000,000", "1 000 oder 1000000"),
        ("at 3, 6 and 9:40PM", "um 15, 18 und 21.40 Uhr"),
        ("8:00 a.m. or 12 am", "08 Uhr oder 0 Uhr"),
        ("the 7:15 showing", "die Vorstellung um 19:15"),
        ("2 tickets for the 3rd", "zwei Karten für den dritten"),
        ("am 23.12. oder 16.04.", "on December 23 or 4/16"),
        ("555 213 4615", "555-213-4615"),
        ("à 14 h 30, 9h05 ou 18h00", "a las 14:30, 9:05 o 18:00"),
        ("at 2:30 pm or 9:05", "à 14h30 ou 9 h 05"),
        ("dans 2h30", "en 2 horas y 30 minutos"),
        ("1 234 567,50 €", "1.234.567,50 €"),
        ("at 7 pm for 2", "晚上19点，两位"),
    ],
)
def test_a_number_may_be_written_as_its_language_writes_it(source, translation):
    assert not lost_spans(source, translation)
    assert mend(source, translation) == translation


@pytest.mark.parametrize(
    ("source", "wrong", "right"),
    [
        ("$12.50", "1250 $", "12.50 $"),
        ("$12.50", "50,12 $", "12.50 $"),
        ("2 tickets at 7pm", "14 Karten um 19 Uhr", "2 Karten um 19 Uhr"),
        ("two tickets at 7:05 pm", "2 Karten um 19:15 Uhr", "2 Karten um 19:05 Uhr"),
        ("a las 14:30", "à 15 h 45", "à 14:30"),
        ("at 7 am", "um 19 Uhr", "um 7 Uhr"),
        ("um 13:00 Uhr", "at 5:00 p.m.", "at 1:00 p.m."),
        ("call 0176 213 4615", "ruf 176 213 4615 an", "ruf 0176 213 4615 an"),
        ("NAME-F: a@b.org 😊", "NAME-M: a@bb.org 😞", "NAME-F: a@b.org 😊"),
    ],
)
def test_a_miscopied_span_is_put_right(source, wrong, right):
    assert lost_spans(source, wrong)
    assert mend(source, wrong) == right


@pytest.mark.parametrize(
    ("source", "translation", "mended"),
    [
        ("1.299,99 € oder £5", "$1,299.99 or 6 $", "€1,299.99 or 5 £"),
        ("$5 or 4 euros", "5 Dollar oder 4 €", "5 Dollar oder 4 €"),
        ("$5 or €5", "5 $ oder 5 €", "5 $ oder 5 €"),
    ],
)
def test_a_price_keeps_its_currency(source, translation, mended):
    assert mend(source, translation) == mended


@pytest.mark.parametrize(
    ("source", "translation", "lost"),
    [
        ("PRS-ORG PRS-ORG", "PRS-ORG", ["PRS-ORG"]),
        ("4 at 7:45", "um 5:45 Uhr", ["4"]),
        ("20 30", "9", ["20", "30"]),
    ],
)
def test_a_span_without_a_counterpart_of_its_own_stays_lost(source, translation, lost):
    assert [span.text for span in lost_spans(source, mend(source, translation))] == lost
