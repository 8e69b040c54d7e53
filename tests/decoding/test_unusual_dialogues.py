from cpcc.config import SearchConfig
from cpcc.data.dialogues import Dialogue, Turn
from cpcc.decoding.translator import Translator


def test_a_blind_dialogue_of_500_turns_and_unseen_speakers_gets_a_line_for_each(trained):
    turns = tuple(Turn(f"guest {n}", "de", "en", "Danke." if n % 7 else "", index=n) for n in range(500))
    lines = Translator.load([trained], SearchConfig(beam_size=1)).translate_online([Dialogue("long", turns)])
    assert [bool(line) for line in lines] == [bool(turn.source) for turn in turns]
