"""The spans that a translation must keep: numbers, URLs, e-mail addresses, emoji and placeholders.

Texts are as `cpcc.data.cleaning.normalize` leaves them.
"""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import regex

_WORD = r"\p{Latin}0-9_"  # Not `\w`, since Chinese puts no space before an address.
_URL_END = rf"[{_WORD}!-~]*[{_WORD}/=#]"
_PHONE = r"(?!\d{4}-\d\d-\d\d\b)\d++(?:[ -]\d++(?![.,:]\d)){2,}"
_FRENCH_TIME = r"\d\d?(?:h| h )[0-5]\d(?!\d)"
_DIGITS = rf"{_FRENCH_TIME}|(?>\d{{1,3}}(?: \d{{3}}(?!\d))+|\d+)(?:[.,:']\d+)*+"
KINDS = {
    "email": rf"(?<![{_WORD}.+-])[{_WORD}.+-]++@[{_WORD}-]+(?:\.[{_WORD}-]+)+",
    "url": rf"(?i:https?://|www\.){_URL_END}"
    rf"|(?<![{_WORD}.-])(?:[{_WORD}-]++\.)+(?:com|org|net|io|cn|de|es|eu|fr|uk)(?![{_WORD}])(?:/{_URL_END})?",
    "placeholder": r"NAME-[MFN]|PRS-ORG|(?<![A-Z])(?:URL|EMAIL|PHONENUMBER|ALPHANUMERICID|DEVICEID)(?![A-Z_])"
    r"|#[A-Z][A-Z0-9_-]*#|<[A-Z_]+>|\[[A-Z_]+\]|\$?\{\{?[\w.:]*\}\}?"
    r"|(?<!\d)%(?:\d\$|\(\w+\))?(?:\.?\d)?[sdf](?![a-z])"
    rf"|(?<![{_WORD}])(?:[A-Z]++(?:_[A-Z]|-?\d)|\d++[A-Z]++\d[A-Z0-9]{{3}})[A-Z0-9_]*+(?![{_WORD}])",
    "emoji": r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|.\uFE0F?\u20E3)\X"
    rf"|[:;]-?[()DP](?![{_WORD}])",
    # A count of 万 or 亿 has other digits in English, so it is no span.
    "number": rf"(?<!\d)(?P<digits>{_PHONE}|{_DIGITS})(?![万亿萬億])"
    r"(?: ?(?P<half>(?i:[ap]))(?i:\.m\.?|m)(?![a-z])|[a-z]{1,2}(?!\p{Latin}))?",
}
_SPAN = regex.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in KINDS.items()))
_CLOCK = regex.compile(r"\d+[:h]\d\d|(?:[\d .,:-]|and|or|to|und|oder|bis){1,30}(?i:[ap]\.?m\b|uhr|h\b|点|時)")
_LOOSE = regex.compile(rf"(?:[0-2]?\d|3[01])\.(?:0?\d|1[0-2])(?:\.\d+)?|\d+ \d+|{_FRENCH_TIME}")
_PRICE = regex.compile(
    rf"(?P<sign>\p{{Sc}}) ?(?P<amount>{_DIGITS})|(?P<amount>{_DIGITS})(*SKIP) ?(?P<sign>\p{{Sc}})"
)
_NUMBER_WORDS = [
    "one first once january ein erst januar 一",
    "two second twice both february zwei zweit beid februar 二 两",
    "three third march drei dritt märz 三",
    "four fourth april vier viert 四",
    "five fifth may fünf fünft mai 五",
    "six sixth june sechs sechst juni 六",
    "seven seventh july sieben siebt juli 七",
    "eight eighth august acht 八",
    "nine ninth september neun neunt 九",
    "ten tenth october zehn zehnt oktober 十",
    "eleven eleventh november elf elft 十一",
    "twelve twelfth december zwölf zwölft dezember 十二",
]
_SPELLED = {word: str(value) for value, words in enumerate(_NUMBER_WORDS, 1) for word in words.split()}
_SPELLING = regex.compile(r"(?<!\p{Latin})(\L<words>)(?:e[mnrs]?|s|mal)?(?!\p{Latin})", words=list(_SPELLED))


class Span(NamedTuple):
    kind: str
    start: int
    end: int
    text: str
    """Of a number, only the digits and separators, though `end` lies past a unit such as `cm` or `pm`."""
    clock: str | None = None
    """For a time of day: `a` or `p` if the text says which half of the day, or else empty."""

    @property
    def value(self) -> tuple[str, ...]:
        """What stays the same however a number is written: 1,000.50 and 1000,50, or 08:00 and 8."""
        if self.kind != "number":
            return (self.text,)
        digits = regex.sub(r"\d", lambda digit: str(int(digit[0])), self.text.replace(" h ", "h"))
        if regex.fullmatch(_PHONE, digits):
            return (regex.sub(r"\D", "", digits),)
        bare = regex.sub(r"\D(?=\d{3}(?!\d))|\D00$|^0(?=\d(?!\d))", "", digits)
        return tuple(regex.split(r"\D", bare))

    @property
    def parts(self) -> list[tuple[str, ...]]:
        """The values that may stand apart in a translation: those of a date, of `2h30` or of `12 345`."""
        if self.kind == "number" and _LOOSE.fullmatch(self.text):
            return [self._replace(text=part).value for part in regex.findall(r"\d+", self.text)]
        return [self.value]


@lru_cache(maxsize=2**13)
def find_spans(text: str) -> tuple[Span, ...]:
    spans = []
    for match in _SPAN.finditer(text):
        kind = next(kind for kind in KINDS if match[kind])
        is_time = match["digits"] and _CLOCK.match(text, match.start())
        clock = (match["half"] or "").lower() if is_time else None
        spans.append(Span(kind, match.start(), match.end(), match["digits"] or match[0], clock))
    return tuple(spans)


def lost_spans(source: str, translation: str) -> list[Span]:
    """The source's spans that have no counterpart of their own in the translation."""
    lost, spare = list(find_spans(source)), list(find_spans(translation))
    for agree in (lambda a, b: a.value == b.value, _same_time):
        for span in list(lost):
            if twin := next((other for other in spare if agree(span, other)), None):
                lost.remove(span)
                spare.remove(twin)
    loose = Counter(part for span in spare for part in span.parts)
    loose.update((_SPELLED[word],) for word in _SPELLING.findall(translation.lower() if lost else ""))
    for span in list(lost):
        if (parts := Counter(span.parts)) <= loose:
            loose -= parts
            lost.remove(span)
    return lost


def mend(source: str, translation: str) -> str:
    """Writes lost spans over those that the source lacks, in order, where both have as many of a sort."""
    lost, invented = lost_spans(source, translation), lost_spans(translation, source)
    pairs: list[tuple[Span, Span]] = []
    for sort in set(map(_sort, lost)):
        wrong, right = ([span for span in spans if _sort(span) == sort] for spans in (invented, lost))
        if len(wrong) == len(right):
            pairs += zip(wrong, right, strict=True)
    for old, new in sorted(pairs, key=lambda pair: -pair[0].start):
        before, after = translation[: old.start], translation[old.start + len(old.text) :]
        translation = before + _on_clock_of(old, new) + after
    return _with_currencies_of(source, translation)


def _with_currencies_of(source: str, translation: str) -> str:
    """A sign is no span, since `$5` may become `5 Dollar`. But `5 €` must not become `$5`."""
    signs = {_amount(price): price["sign"] for price in _PRICE.finditer(source)}

    def corrected(price: regex.Match[str]) -> str:
        sign = price["sign"]
        return price[0] if sign in source else price[0].replace(sign, signs.get(_amount(price), sign))

    return _PRICE.sub(corrected, translation)


def _amount(price: regex.Match[str]) -> tuple[str, ...]:
    return Span("number", price.start("amount"), price.end("amount"), price["amount"]).value


def _sort(span: Span) -> str:
    return span.kind if span.clock is None else "time"


def _hour(span: Span) -> int | None:
    return int(span.value[0]) if span.kind == "number" and len(span.value[0]) <= 2 else None


def _same_time(a: Span, b: Span) -> bool:
    """7 pm is 19 Uhr and 12 am is 0 Uhr, but 7 am is not 19 Uhr, nor are 2 tickets 14."""
    first, second = _hour(a), _hour(b)
    if first is None or second is None or (a.clock, b.clock) == (None, None) or a.value[1:] != b.value[1:]:
        return False
    return abs(first - second) == 12 and (12 in (first, second) or "a" not in (a.clock, b.clock))


def _on_clock_of(old: Span, new: Span) -> str:
    """The new text, so that 7:05 pm does not become 7:05 Uhr, nor 19:05 Uhr 19:05 pm."""
    hour = _hour(new)
    if hour and hour < 12 and new.clock == "p" and not old.clock:
        return regex.sub(r"^\d+", str(hour + 12), new.text)
    if hour and hour > 12 and old.clock == "p":
        return regex.sub(r"^\d+", str(hour - 12), new.text)
    return new.text
