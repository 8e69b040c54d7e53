"""`cpcc translate`."""

import argparse
import json
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cpcc.config import Config, SearchConfig
from cpcc.data.dialogues import Dialogue, in_file_order, languages_of, single_turns, to_translate
from cpcc.data.fields import NotDialoguesError, text_field
from cpcc.data.formats import msctd, writers
from cpcc.data.languages import short_pair
from cpcc.data.readers import read_dialogues, read_sentences
from cpcc.data.text import MAX_FILE_BYTES
from cpcc.decoding.checks import DOUBTS, Doubt, warnings_for
from cpcc.decoding.sentences import Candidate
from cpcc.decoding.translator import Translator
from cpcc.errors import CpccError
from cpcc.spec import check_directions, load_spec
from cpcc_platform.config import settings
from cpcc_platform.models.finding import find_model
from cpcc_platform.storage.location import Location, resolve_root

log = logging.getLogger(__name__)

LISTED_WARNINGS = 10


def find_models(args: argparse.Namespace, dialogues: Sequence[Dialogue] = ()) -> list[Location]:
    root, languages = resolve_root(args.root), args.languages or languages_of(dialogues)
    return [find_model(name, root, languages) for name in (args.model, args.inverse) if name]


def load_steered(args: argparse.Namespace, folders: list[Path], search: SearchConfig) -> Translator:
    glossary, memory = (name and Location(name).fetch() for name in (args.glossary, args.memory))
    return Translator.load(folders, search).steered(glossary, args.formality, memory)


def translate(args: argparse.Namespace) -> None:
    config = settings.build(Config, settings.parse_assignments(args.set) | {"direction": args.direction})
    if (args.n_best or 1) > config.search.beam_size:
        raise CpccError(
            f"--n-best {args.n_best} needs as wide a beam: add --set search.beam_size={args.n_best}"
        )
    if args.format == "input" and not config.direction and msctd.partners(Path(args.file)):
        raise CpccError("--format input: MSCTD keeps each language in a file of its own. Use --format lines.")
    output = _output(args) if args.output else None
    with _local_file(args.file) as path:
        ranked = _rank_all(args, _read(path, config.direction, args.columns), config.search)
        translations = [best["translation"] for best, *_ in ranked]
        if args.n_best:
            data = "".join(f"{json.dumps(found, ensure_ascii=False)}\n" for found in ranked).encode()
        elif args.format == "input" and not config.direction:
            data = writers.with_translations(path, translations, args.columns)
        else:
            data = writers.as_lines(translations)
    _count_warnings([best["warnings"] for best, *_ in ranked])
    if output:
        output.write_bytes(writers.packed_as_named(data, output.name))
    else:
        sys.stdout.buffer.write(data)


def _count_warnings(warnings: list[list[Doubt]]) -> None:
    for doubt, meaning in DOUBTS.items():
        if doubted := [str(number) for number, own in enumerate(warnings, 1) if doubt in own]:
            listed = ", ".join(doubted[:LISTED_WARNINGS]) + ", ..." * (len(doubted) > LISTED_WARNINGS)
            log.warning(
                "Warning: in %d of %d translations, %s (turn %s).",
                len(doubted),
                len(warnings),
                meaning,
                listed,
            )


def _output(args: argparse.Namespace) -> Location:
    """Checked before the work is done."""
    try:
        output = resolve_root(args.output)
    except CpccError as error:
        raise CpccError(str(error).replace("--root", "--output", 1)) from None
    for name in filter(None, (args.file, args.glossary, args.memory)):
        if output == Location(name) or (output.is_local and _is_input(Path(output.path), name)):
            raise CpccError(f"--output {output} would replace the input. Name another file.")
    if output.is_local and Path(output.path).exists() and not Path(output.path).is_file():
        raise CpccError(f"--output {output} is not a regular file. Name one.")
    return output


def _is_input(file: Path, input_name: str) -> bool:
    """Under any name: through a link, as standard input, or as another of MSCTD's three files."""
    source = Location(input_name)
    with suppress(OSError):  # The output is new, or standard input is no file.
        if input_name == "-":
            return os.path.samestat(file.stat(), os.fstat(sys.stdin.fileno()))
        if source.is_local:
            return any(map(file.samefile, [Path(source.path), *msctd.partners(Path(source.path))]))
    return False


@contextmanager
def _local_file(name: str) -> Iterator[Path]:
    """A stream can be read only once, so it is copied to a file."""
    if name != "-" and not Path(name).is_fifo():
        yield Location(name).fetch()
        return
    with (
        TemporaryDirectory() as scratch,
        nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as stream,
    ):
        copy = Path(scratch, "input")
        copy.write_bytes(stream.read(MAX_FILE_BYTES + 1))
        try:
            yield copy
        except CpccError as error:
            raise CpccError(
                str(error).replace(str(copy), "standard input" if name == "-" else name)
            ) from None


def _read(path: Path, direction: str | None, columns: dict[str, str]) -> list[Dialogue]:
    if path.is_dir():
        raise CpccError(f"{path} is a folder. Give the model first, and then the file to translate.")
    if direction:
        numbered = enumerate(read_sentences(path), 1)
        lines = (
            text_field({"source": line}, "source", f"{path}, line {number}") for number, line in numbered
        )
        return single_turns({direction: [(line, "") for line in lines]})
    try:
        return read_dialogues(path, columns)
    except NotDialoguesError as error:
        raise CpccError(f"{error} For plain lines, give --direction, such as en-de.") from None


def _rank_all(
    args: argparse.Namespace, dialogues: list[Dialogue], search: SearchConfig
) -> list[list[dict[str, Any]]]:
    """Each turn's candidates as `--n-best` writes them. A turn that needs no translation is its own."""
    # A model knows one pair of languages, and so tells varieties apart only if they are that pair.
    given = to_translate(dialogues)
    merged = [dialogue.with_languages(short_pair) for dialogue in given]
    if merged != given:
        log.warning("The file has several varieties of one language, which the model translates alike.")
    ranked = _rank(args, merged, search)

    checked = (
        [candidate._asdict() | {"warnings": warnings_for(turn, candidate.translation)} for candidate in found]
        for turn, found in zip(in_file_order(merged), ranked, strict=True)
    )
    return [
        next(checked)
        if turn.needs_translation
        else [{"translation": turn.source, "score": 0.0, "warnings": []}]
        for turn in in_file_order(dialogues)
    ]


def _rank(args: argparse.Namespace, dialogues: list[Dialogue], search: SearchConfig) -> list[list[Candidate]]:
    models, count = find_models(args, dialogues), args.n_best or 1
    folders = [model.fetch() for model in models]
    served = dict.fromkeys(direction for folder in folders for direction in load_spec(folder).directions)
    check_directions(served, in_file_order(dialogues))

    translator = load_steered(args, folders, search)  # Also with Ray, so that no worker meets a faulty file.
    if not (args.workers or (args.ray and not _is_small(models, dialogues))):
        return list(translator.rank_own_turns(dialogues, count).values())

    from cpcc_platform.cluster import connection
    from cpcc_platform.cluster.resources import ClusterShare
    from cpcc_platform.inference import translation

    with connection.connect():
        return translation.rank_on_ray(
            models, dialogues, search, translator.steering, count, ClusterShare.of_cluster(args.workers)
        )


def _is_small(models: list[Location], dialogues: list[Dialogue]) -> bool:
    from cpcc_platform.inference import placement

    return placement.is_small(models, dialogues)
