"""The one notion of a language, shared by files, file names, flags, conversations and scoring.

A language is named by its shortest code, such as `en`. Where it is written in several ways that a reader
would not accept for one another, a *variety* follows an underscore: `zh_Hant`, `pt_BR`. So a name never
holds a hyphen, which joins the two languages of a direction.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

import babel
import langcodes

LETTERS = {
    r"\p{Latin}": "af ca cs cy da de en es et eu fi fil fr ga gl hr hu id is it lt lv ms mt nb nl no pl pt "
    "ro sk sl sq sv sw tr vi",
    r"\p{Cyrillic}": "be bg mk ru uk",
    r"\p{Arabic}": "ar fa ps ur",
    r"\p{Devanagari}": "hi mr ne",
    r"\p{Greek}": "el",
    r"\p{Hebrew}": "he",
    r"\p{Thai}": "th",
    r"\p{Hangul}": "ko",
    r"\p{Han}": "zh",
    r"\p{Han}\p{Hiragana}\p{Katakana}": "ja",
}
"""The languages whose text is checked for its script, by the letters that they are written in."""
COMMON_LANGUAGES = frozenset(" ".join(LETTERS.values()).split())
"""Most words of three letters are the code of some language, so only these are seen in a name unasked."""

_NAMING_LANGUAGES = ("de", "es", "fr", "nl", "pt", "zh", "en")
"""Those in which a language's name is understood."""
_WITH_TWO_SCRIPTS = frozenset({"az", "bs", "kk", "ku", "mn", "pa", "sr", "uz", "yue", "zh"})
"""Even their usual script is a variety, so that it can be asked for."""
_CHARACTER_SCRIPTS = frozenset("Hang Hani Hans Hant Hira Jpan Kana Khmr Kore Laoo Mymr Thai Tibt".split())  # noqa: SIM905


@lru_cache(maxsize=4096)
def language_of(tag: str) -> str | None:
    """What any spelling of a code names: `en` for `eng_Latn` and `en-US`, `zh_Hant` for `zh-TW`."""
    tag = tag.strip()
    if not re.fullmatch(r"[a-zA-Z]{2,3}([-_][-\w]{1,40})?", tag) or not langcodes.tag_is_valid(tag):
        return None
    parsed = langcodes.get(tag)
    # `src` is a kind of Sardinian, but people mean the source by it.
    code = "src" if parsed.language == "src" else parsed.prefer_macrolanguage().language
    if code is None:
        return None
    if code == "pt" and parsed.territory:
        return "pt_BR" if parsed.territory == "BR" else "pt_PT"
    script = langcodes.Language.make(code, script=parsed.script, territory=parsed.territory).maximize().script
    if code in _WITH_TWO_SCRIPTS and (parsed.script or parsed.territory):
        return f"{code}_{script}"
    # Hangul and kana are parts of the usual Korean and Japanese scripts.
    is_usual = script == _script(code) or {script, _script(code)} <= _CHARACTER_SCRIPTS
    return code if is_usual else f"{code}_{script}"


def language_called(name: str) -> str | None:
    """`de` for `German`, `Deutsch` or `allemand`. Only common languages are known by name."""
    return _languages_by_name().get(name.lower())


@cache
def _languages_by_name() -> dict[str, str]:
    tables = (babel.Locale(language).languages for language in _NAMING_LANGUAGES)
    return {names[code].lower(): code for names in tables for code in sorted(COMMON_LANGUAGES)}


def without_variety(language: str) -> str:
    return language.partition("_")[0]


def is_unspaced(language: str) -> bool:
    """Whether it puts no spaces between words and sentences, and has punctuation of its own."""
    return without_variety(language) in ("zh", "ja")


def short_names(languages: Iterable[str]) -> dict[str, str]:
    """What each language of some data is called: a variety is spelled out only beside another one."""
    present = set(languages)
    names = {}
    for language in present:
        code = without_variety(language)
        relatives = {other for other in present if without_variety(other) == code}
        if len(relatives - {code}) > 1 or len(set(map(_script, relatives))) > 1:
            names[language] = _usual_variety(code) if language == code else language
        else:
            names[language] = language if _is_romanised(language) else code
    return names


def short_pair(languages: tuple[str, str]) -> tuple[str, str]:
    names = short_names(languages)
    return names[languages[0]], names[languages[1]]


def english_first(languages: Iterable[str]) -> list[str]:
    return sorted(languages, key=lambda language: (language != "en", language))


def covers(wanted: str, found: str) -> bool:
    """Whether text in `found` will do for `wanted`. `zh` covers `zh_Hant`, which `zh_Hans` does not."""
    if without_variety(wanted) != without_variety(found):
        return False
    if wanted == without_variety(wanted):
        return short_names([found])[found] == wanted
    names = short_names([wanted, found])
    return names[wanted] == names[found]


@cache
def goes_by_character(language: str) -> bool:
    """Whether its script hides the words from anyone without a dictionary."""
    return _script(language) in _CHARACTER_SCRIPTS


def language_in_name(text: str) -> str | None:
    """As `language_of`, where two languages may stand side by side: `en-de` is not Germany's English."""
    code, *subtags = re.split("[-_]", text)
    # Long ago these two were codes, and a subtag of three letters names a language, too.
    if code.lower() in ("in", "mo") or any(len(subtag) == 3 and subtag.isalpha() for subtag in subtags):
        return None
    for subtag in subtags:
        is_written_as_region = code.islower() and subtag.isupper()
        if subtag.lower() in COMMON_LANGUAGES - {code.lower()} and not is_written_as_region:
            return None
    return language_of(text)


def two_languages(text: str) -> tuple[str, str] | None:
    """The languages of a direction such as `en-de`, `en-pt-br` or `eng_Latn-zho_Hant`."""
    for joint in re.finditer("[-_]", text):
        first, second = language_in_name(text[: joint.start()]), language_in_name(text[joint.end() :])
        if first and second:
            return first, second
    return None


def _usual_variety(code: str) -> str:
    return language_of(str(langcodes.get(code).maximize())) or code


def _is_romanised(language: str) -> bool:
    """Such text would fail the check of its plain code's script."""
    return language.endswith("_Latn") and without_variety(language) in COMMON_LANGUAGES


@cache
def _script(language: str) -> str | None:
    return langcodes.get(language).maximize().script if langcodes.tag_is_valid(language) else None
