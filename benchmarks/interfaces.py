"""The same dialogues through each interface, beside the Python API of a model that is already loaded."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from timeit import timeit

import cpcc as library
from benchmarks import models, serving, workload
from benchmarks.decoding import TOKENS
from benchmarks.processes import cpcc
from benchmarks.results import Row, expense
from cpcc.data.dialogues import Dialogue
from cpcc.data.readers import read_dialogues
from cpcc_platform.server.replica import Replica

SIZES = {"one turn": (1, 1), "48 dialogues of 6 turns": (48, 6)}


def measure(scratch: Path) -> Iterator[Row]:
    model, root = models.ours(scratch, "cpcc", TOKENS), scratch / "interfaces"
    translator = library.load(model)
    for size, shape in SIZES.items():
        dialogues = read_dialogues(file := workload.chats(scratch, *shape))
        translator.translate_online(dialogues[:1])
        loaded = timeit(partial(translator.translate_online, dialogues), number=1)
        commands = {
            "cpcc translate": cpcc("translate", model, file),
            "cpcc translate on Ray": cpcc("translate", model, file, "--workers", 2),
            "cpcc evaluate": cpcc("evaluate", model, file, "--root", root),
        }
        for name, command in commands.items():
            run = partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)
            yield expense(f"{size}, {name} / Python (s)", timeit(run, number=1), loaded, None)
        yield expense(f"{size}, HTTP / Python (s)", _over_http(model, dialogues), loaded, None)


def _over_http(model: Path, dialogues: list[Dialogue]) -> float:
    """The seconds that a server takes, once it has started and answered a dialogue."""
    chats = [
        [
            {
                "text": turn.source,
                "source_language": turn.source_language,
                "target_language": turn.target_language,
            }
            for turn in dialogue.turns
        ]
        for dialogue in dialogues
    ]
    with serving.served(Replica, model) as url:
        serving.load(url, chats[:1])
        load = serving.load(url, chats, at_once=len(chats))
    if None in load.translations:
        raise RuntimeError("a request failed, so the time means nothing")
    return load.seconds
