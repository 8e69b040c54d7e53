import subprocess
import sys

import pytest
import toys

import cpcc
from cpcc.errors import CpccError

DIALOGUES = toys.dialogues("test")[:4]


def test_conversations_side_by_side_give_what_a_file_gives(trained):
    model = cpcc.load(str(trained))
    conversations = [model.conversation() for _ in DIALOGUES]
    for place in range(max(len(dialogue.turns) for dialogue in DIALOGUES)):
        for conversation, dialogue in zip(conversations, DIALOGUES, strict=True):
            for turn in dialogue.turns[place : place + 1]:
                is_known = any(earlier.speaker == turn.speaker for earlier in dialogue.turns[:place])
                conversation.translate(turn.speaker, turn.source, None if is_known else turn.source_language)
    live = [turn.reference for conversation in conversations for turn in conversation.history]
    assert live == model.translate_online(DIALOGUES)


def test_a_remembered_turn_settles_the_next_translation(trained):
    model = cpcc.load(trained)

    def reply(greeting):
        conversation = model.conversation()
        conversation.remember("customer", greeting, "Hello, can you help me?", "de-DE")
        return conversation.translate("agent", "Of course, what can I do for you?", "EN")

    assert "dich" in reply("Hallo, kannst du mir helfen?")
    assert "Sie" in reply("Hallo, können Sie mir helfen?")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("Bo", "Hi"), "turn 2: 'Bo' has not written before. Give the language: en or de"),
        (("Ann", "Salut", "fr"), "does not know the language 'fr'"),
        (("Ann", "a" * 100_001, "de"), "the limit is 100,000"),
        (("Ann", "Hi", 5), "'language' is not text"),
        (("Ann", None), "'message' is missing"),
    ],
)
def test_a_refused_message_changes_nothing(trained, arguments, complaint):
    conversation = cpcc.load(trained).conversation()
    conversation.translate("Ann", "Hello", "en")
    with pytest.raises(CpccError, match=complaint):
        conversation.translate(*arguments)
    conversation.translate(" ANN ", "Thanks")
    assert [turn.direction for turn in conversation.history] == ["en-de", "en-de"]


def test_any_code_of_a_language_names_it_and_can_stand_for_its_speaker(trained):
    conversation = cpcc.load(trained).conversation()
    conversation.remember("Ann", "Hello", "Hallo", "eng_Latn")
    conversation.remember("deu", "Danke", "Thanks")
    assert [turn.direction for turn in conversation.history] == ["en-de", "de-en"]


def test_importing_the_package_loads_no_heavy_library():
    check = "import sys, cpcc; sys.exit(bool({'numpy', 'pydantic', 'torch'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", check], check=True)
