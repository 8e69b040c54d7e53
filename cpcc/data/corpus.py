"""The prepared corpus on disk: packed rows of token ids in Arrow shards. See docs/parallel-text.md."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cpcc.data.packing import pack
from cpcc.data.vocabulary import END, PAD, Vocabulary
from cpcc.errors import CpccError

FORMAT_VERSION = 1
MANIFEST = "corpus.json"
DEV = "dev.arrow"
MAPPED_SHARDS = 48
"""At most, since what was read from a mapped file counts as resident memory. More than `feed.LANES`."""


def shard_name(number: int) -> str:
    return f"shard-{number:05}.arrow"


class Corpus:
    """A corpus folder, memory-mapped. In a row each sentence ends with END, and PAD fills the rest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["version"] != FORMAT_VERSION:
                raise CpccError(
                    f"{folder} has corpus format {manifest['version']}, and this cpcc reads format "
                    f"{FORMAT_VERSION}; upgrade cpcc or prepare the text again"
                )
            self.languages: tuple[str, str] = tuple(manifest["languages"])
            self.row_tokens: int = manifest["row_tokens"]
            self.fingerprint: str = manifest["fingerprint"]
            self.counts: dict[str, int] = manifest["counts"]
            self.vocabulary = Vocabulary.load(folder)
            self._shard = lru_cache(MAPPED_SHARDS)(self._map_shard)
            sizes = [len(self._shard(number)[0]) for number in range(manifest["shards"])]
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            raise CpccError(
                f"{folder} is not a whole corpus ({error}); remove it and prepare again"
            ) from None
        self._starts = np.cumsum([0, *sizes])

    def _map_shard(self, number: int) -> list[np.ndarray]:
        table = _read_table(self.folder / shard_name(number))
        columns = (table[language].chunk(0) for language in self.languages)
        return [column.values.to_numpy().reshape(-1, self.row_tokens) for column in columns]

    def __len__(self) -> int:
        return int(self._starts[-1])

    def take(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Ids `[len(rows), row_tokens]` for each of `languages`, in the stored unsigned type."""
        if len(rows) and not 0 <= rows.min() <= rows.max() < len(self):
            raise IndexError(f"the corpus has {len(self)} rows")
        first, second = np.empty((2, len(rows), self.row_tokens), _id_type(self.vocabulary))
        shards = np.searchsorted(self._starts, rows, side="right") - 1
        for shard in np.unique(shards).tolist():
            wanted = np.flatnonzero(shards == shard)
            local = rows[wanted] - self._starts[shard]
            first[wanted], second[wanted] = (column[local] for column in self._shard(shard))
        return first, second

    def dev_pairs(self) -> list[tuple[str, str]]:
        """Normalised text that is not among the rows, in the order of `languages`."""
        table = _read_table(self.folder / DEV)
        first, second = (table[language].to_pylist() for language in self.languages)
        return list(zip(first, second, strict=True))


def pack_shard(
    pairs: Sequence[tuple[str, str]],
    vocabulary: Vocabulary,
    languages: tuple[str, str],
    row_tokens: int,
    seed: int,
) -> tuple[pa.RecordBatch, int]:
    """The packed rows, and how many pairs they hold: those longer than a row are left out."""
    sides = [_encode([pair[side] for pair in pairs], vocabulary) for side in range(2)]
    lengths = np.column_stack([side.value_lengths() for side in sides])
    fitting = np.flatnonzero(lengths.max(1) <= row_tokens)
    rows = pack(lengths[fitting], (row_tokens, row_tokens), seed)
    order = fitting[list(chain.from_iterable(rows))]
    row_of = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    columns = []
    for side, side_lengths in zip(sides, lengths.T, strict=True):
        filled = np.arange(row_tokens) < np.bincount(row_of, side_lengths[order])[:, None]
        ids = np.full(filled.shape, PAD, _id_type(vocabulary))
        ids[filled] = side.take(order).flatten()
        columns.append(pa.FixedSizeListArray.from_arrays(ids.ravel(), row_tokens))
    return pa.record_batch(columns, names=list(languages)), len(fitting)


def _encode(texts: Sequence[str], vocabulary: Vocabulary) -> pa.ListArray:
    """Each text's ids and END. No piece spans a space, so each distinct word is encoded only once."""
    sentences = pc.split_pattern(pa.array(texts, pa.string()), " ")
    words = sentences.flatten().dictionary_encode()
    spellings = pa.array(vocabulary.encode(words.dictionary.to_pylist()), pa.list_(pa.int32()))
    pieces = spellings.take(words.indices)
    edges = pieces.offsets.to_numpy()[sentences.offsets]
    ids = np.insert(pieces.flatten().to_numpy(), edges[1:], END)
    return pa.ListArray.from_arrays(edges + np.arange(len(edges)), ids)


def write_batch(path: Path, batch: pa.RecordBatch) -> None:
    with pa.ipc.new_file(str(path), batch.schema) as writer:
        writer.write_batch(batch)


def write_dev(folder: Path, pairs: Sequence[tuple[str, str]], languages: tuple[str, str]) -> None:
    columns = [pa.array([pair[side] for pair in pairs], pa.string()) for side in range(2)]
    write_batch(folder / DEV, pa.record_batch(columns, names=list(languages)))


def write_manifest(
    folder: Path,
    languages: tuple[str, str],
    row_tokens: int,
    shards: int,
    counts: Mapping[str, int],
    fingerprint: str,
) -> None:
    """Comes last: a folder without a manifest is not a corpus."""
    manifest = {
        "version": FORMAT_VERSION,
        "languages": languages,
        "row_tokens": row_tokens,
        "shards": shards,
        "counts": counts,
        "fingerprint": fingerprint,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")


def _id_type(vocabulary: Vocabulary) -> type[np.unsignedinteger]:
    return np.uint16 if len(vocabulary) <= 2**16 else np.uint32


def _read_table(path: Path) -> pa.Table:
    with pa.memory_map(str(path)) as file:
        return pa.ipc.open_file(file).read_all()
