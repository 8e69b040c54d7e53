from pathlib import Path

import pyarrow as pa
import pytest

from cpcc.data.dialogue_store import SCHEMA, VERSION_KEY, stored_bytes
from cpcc.data.dialogues import Dialogue, Turn
from cpcc.data.readers import read_dialogues
from cpcc.errors import CpccError

STORED = Path(__file__).parents[1] / "stored" / "dialogues-v1.arrow"
INTERLEAVED = [
    Dialogue("a", (Turn("agent", "en", "zh", "Hi 👋", "你好 👋", 0), Turn("Li", "zh", "en", "", None, 2))),
    Dialogue("007", (Turn("agent", "en", "zh", "NA", "NA", 1),)),
]


def test_dialogues_come_back_as_written(tmp_path):
    (tmp_path / "chats.arrow").write_bytes(stored_bytes(INTERLEAVED))
    assert read_dialogues(tmp_path / "chats.arrow") == INTERLEAVED


def test_the_first_version_still_opens():
    assert read_dialogues(STORED) == INTERLEAVED


def test_the_second_version_keeps_further_references(tmp_path):
    dialogues = [Dialogue("a", (Turn("agent", "en", "de", "Hi", "Hallo", 0, ("Grüß dich", "Servus")),))]
    (tmp_path / "chats.arrow").write_bytes(stored_bytes(dialogues))
    assert read_dialogues(tmp_path / "chats.arrow") == dialogues
    assert read_dialogues(STORED.with_name("dialogues-v2.arrow")) == dialogues


def test_a_truncated_file_is_refused(tmp_path):
    (tmp_path / "chats.arrow").write_bytes(STORED.read_bytes()[:-20])
    with pytest.raises(CpccError, match=r"chats\.arrow is damaged"):
        read_dialogues(tmp_path / "chats.arrow")


def test_another_version_is_refused(tmp_path):
    pa.ipc.new_file(tmp_path / "chats.arrow", SCHEMA.with_metadata({VERSION_KEY: "3"})).close()
    with pytest.raises(CpccError, match="not in version 2"):
        read_dialogues(tmp_path / "chats.arrow")
