"""A synthetic, model-written English-German corpus, small enough to learn in a minute on a CPU."""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

import platformdirs

from cpcc.data.sample import shop

DIALOGUES = {"train": 600, "dev": 40, "test": 60}


class SampleFiles(NamedTuple):
    parallel: Path
    """Tab-separated sentence pairs, English first."""
    train: Path
    dev: Path
    test: Path


def files() -> SampleFiles:
    """The sample's files, which the first call writes to the user's cache."""
    recipe = b"".join(Path(path).read_bytes() for path in (__file__, shop.__file__, shop.TEMPLATES))
    folder = platformdirs.user_cache_path("cpcc") / f"synthetic-{hashlib.sha256(recipe).hexdigest()[:12]}"
    paths = SampleFiles(folder / "sample.en-de.tsv", *(folder / f"{split}.jsonl" for split in DIALOGUES))
    if not all(path.exists() for path in paths):
        folder.mkdir(parents=True, exist_ok=True)
        _write(paths.parallel, ["\t".join(pair) for pair in shop.sentence_pairs()])
        for path, dialogues in zip(paths[1:], shop.splits(DIALOGUES.values()), strict=True):
            rows = (
                {"dialogue": f"synthetic-{path.stem}-{number}", **turn}
                for number, turns in enumerate(dialogues, 1)
                for turn in turns
            )
            _write(path, [json.dumps(row, ensure_ascii=False) for row in rows])
    return paths


def _write(path: Path, lines: list[str]) -> None:
    """Another job may be reading the sample already, so a file appears whole or not at all."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    unfinished.write_bytes("".join(f"{line}\n" for line in lines).encode())
    unfinished.replace(path)
