"""`cpcc translate`."""

import argparse
import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from cpcc.errors import CpccError
from cpcc_platform import options
from cpcc_platform.commands import Commands, add_command

if TYPE_CHECKING:
    from cpcc.config import SearchConfig
    from cpcc.data.dialogues import Dialogue
    from cpcc.decoding.checks import Doubt
    from cpcc.decoding.sentences import Candidate
    from cpcc.decoding.translator import Translator
    from cpcc_platform.storage import Location

log = logging.getLogger(__name__)

LISTED_WARNINGS = 10


def register(commands: Commands) -> None:
    parser = add_command(commands, translate)
    add_models(parser)
    parser.add_argument(
        "file", metavar="FILE", help="dialogues, or plain lines with --direction; - is standard input"
    )
    parser.add_argument(
        "--direction", metavar="XX-YY", help="FILE holds plain lines, to translate one by one"
    )
    options.add_columns(parser)
    parser.add_argument("--output", metavar="FILE", help="a path or URI (default: standard output)")
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--format",
        choices=["lines", "input"],
        help="a line for each utterance (the default), or FILE's own format with a field added for them",
    )
    form.add_argument(
        "--n-best", type=options.positive, metavar="N", help="write N translations with scores, as JSONL"
    )
    parser.add_argument("--ray", action="store_true", help="use Ray Data, as jobs/translate.py does")
    parser.add_argument(
        "--workers", type=options.positive, metavar="N", help="Ray workers (default: one a GPU, or a core)"
    )


def add_models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a model folder, a run, or models:/NAME@ALIAS")
    parser.add_argument("--inverse", metavar="MODEL", help="the partner of a one-direction model")
    options.add_glossary(parser)
    parser.add_argument(
        "--formality", choices=["formal", "informal"], help="the form of address (default: as in the history)"
    )
    parser.add_argument(
        "--memory", metavar="FILE", help="earlier or corrected translations, as dialogues or parallel text"
    )
    options.add_root(parser)
    options.add_set(parser)


def find_models(args: argparse.Namespace) -> "list[Location]":
    from cpcc_platform.plans import find_model
    from cpcc_platform.storage import resolve_root

    return [find_model(name, resolve_root(args.root)) for name in (args.model, args.inverse) if name]


def load_steered(args: argparse.Namespace, folders: list[Path], search: "SearchConfig") -> "Translator":
    from cpcc.decoding.translator import Translator
    from cpcc_platform.storage import Location

    glossary, memory = (name and Location(name).fetch() for name in (args.glossary, args.memory))
    return Translator.load(folders, search).steered(glossary, args.formality, memory)


def translate(args: argparse.Namespace) -> None:
    """Translate each utterance of a file, in file order. References are never read."""
    from cpcc.config import Config
    from cpcc.data import writers
    from cpcc.data.formats import msctd
    from cpcc_platform import settings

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


def _count_warnings(warnings: "list[list[Doubt]]") -> None:
    from cpcc.decoding.checks import DOUBTS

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


def _output(args: argparse.Namespace) -> "Location":
    """Checked before the work is done."""
    from cpcc_platform.storage import Location, resolve_root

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
    from cpcc.data.formats import msctd
    from cpcc_platform.storage import Location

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
    from cpcc.data.text import MAX_FILE_BYTES
    from cpcc_platform.storage import Location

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


def _read(path: Path, direction: str | None, columns: dict[str, str]) -> "list[Dialogue]":
    from cpcc.data.dialogues import single_turns
    from cpcc.data.fields import NotDialoguesError, text_field
    from cpcc.data.readers import read_dialogues, read_sentences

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
    args: argparse.Namespace, dialogues: "list[Dialogue]", search: "SearchConfig"
) -> list[list[dict[str, Any]]]:
    """Each turn's candidates as `--n-best` writes them. A turn that needs no translation is its own."""
    from cpcc.data.dialogues import in_file_order, to_translate
    from cpcc.data.languages import short_pair

    # A model knows one pair of languages, and so tells varieties apart only if they are that pair.
    given = to_translate(dialogues)
    merged = [dialogue.with_languages(short_pair) for dialogue in given]
    if merged != given:
        log.warning("The file has several varieties of one language, which the model translates alike.")
    ranked = _rank(args, merged, search)

    from cpcc.decoding.checks import warnings_for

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


def _rank(
    args: argparse.Namespace, dialogues: "list[Dialogue]", search: "SearchConfig"
) -> "list[list[Candidate]]":
    from cpcc.data.dialogues import in_file_order
    from cpcc.spec import check_directions, load_spec

    models, count = find_models(args), args.n_best or 1
    folders = [model.fetch() for model in models]
    served = dict.fromkeys(direction for folder in folders for direction in load_spec(folder).directions)
    check_directions(served, in_file_order(dialogues))

    translator = load_steered(args, folders, search)  # Also with Ray, so that no worker meets a faulty file.
    if not (args.ray or args.workers):
        return list(translator.rank_own_turns(dialogues, count).values())

    from cpcc_platform import cluster, translation
    from cpcc_platform.resources import Share

    with cluster.connect():
        return translation.rank_on_ray(
            models, dialogues, search, translator.steering, count, Share.of_cluster(args.workers)
        )
