"""`cpcc prepare`, with all its processes, beside the usual tools."""

import time
from collections.abc import Iterator
from pathlib import Path

from sacremoses import MosesPunctNormalizer, MosesTokenizer

from benchmarks import workload
from benchmarks.processes import Meter, cpcc, metered
from benchmarks.results import Row, rate

PAIRS, PEER_PAIRS = 1_000_000, 10_000
LEAST_PAIRS_PER_SECOND = 10_000


def measure(scratch: Path) -> Iterator[Row]:
    ours, peer = PAIRS / prepare(scratch, PAIRS).cpu_seconds, _moses_and_sentencepiece(scratch)
    name = f"preparing {PAIRS:,} pairs / sacremoses + SentencePiece (pairs a CPU-s)"
    yield rate(name, ours, peer, LEAST_PAIRS_PER_SECOND / peer)


def prepare(scratch: Path, pairs: int) -> Meter:
    text = workload.parallel_text(scratch, pairs)
    return metered(cpcc("prepare", "--parallel", text, "--root", scratch / f"prepared-{pairs}"))


def _moses_and_sentencepiece(scratch: Path) -> float:
    """Only normalises, tokenises and encodes: it is given its text in memory, and a trained vocabulary."""
    vocabulary = workload.corpus(scratch).vocabulary
    sides = zip(*workload.pairs(PEER_PAIRS, workload.WMT_LOG_WORDS, seed=0), strict=True)
    tools = [(MosesPunctNormalizer(language), MosesTokenizer(language)) for language in workload.LANGUAGES]
    start = time.process_time()
    for side, (normalizer, tokenizer) in zip(sides, tools, strict=True):
        vocabulary.encode(
            [tokenizer.tokenize(normalizer.normalize(text), return_str=True, escape=False) for text in side]
        )
    return PEER_PAIRS / (time.process_time() - start)
