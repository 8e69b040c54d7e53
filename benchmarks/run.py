#!/usr/bin/env python3
"""Pretraining speed of Transformer-base with Adam, beside transformers', on the hardware that it finds.

Ours goes through `cpcc pretrain`, feeding and logging included. The peer gets batches that are already
sorted by length and on the device. Both count real target tokens a second, after warming up.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import MarianConfig, MarianMTModel

from cpcc import hardware
from cpcc.config import SIZES
from cpcc.data.corpus import Corpus
from cpcc.data.vocabulary import END, PAD
from cpcc_platform.storage import Location
from cpcc_platform.tracking import Tracking
from dashboards.tables import table

PAIRS = 60_000
WORDS = 20_000
LOGGED_SPANS = 6
"""The first two are warm-up."""


class Case(NamedTuple):
    batch_tokens: int
    log_steps: int
    target: float


CASES = {"cuda": [Case(32768, 50, 3), Case(4096, 200, 5)], "cpu": [Case(2048, 2, 2)]}


def write_workload(path: Path) -> None:
    """Made-up words of Zipfian frequency, in sentences as long as WMT's."""
    generator = np.random.default_rng(0)
    words = np.array(["".join(letters) for letters in generator.choice(list("abcdefghijklmnop"), (WORDS, 5))])
    frequencies = 1 / np.arange(10, WORDS + 10)
    sources = generator.lognormal(3.1, 0.55, PAIRS)
    lengths = np.stack([sources, sources * generator.normal(1.05, 0.15, PAIRS)], 1).clip(3, 80).astype(int)
    text = generator.choice(words, lengths.sum(), p=frequencies / frequencies.sum())
    sentences = [" ".join(part) for part in np.split(text, lengths.cumsum()[:-1])]
    path.write_text("".join(f"{a}\t{b}\n" for a, b in zip(sentences[::2], sentences[1::2], strict=True)))


def ours(case: Case, workload: Path, root: Path, on_gpu: bool) -> float:
    name = f"tokens-{case.batch_tokens}"
    settings = {
        "data.held_out_pairs": 1,
        "pretrain.optimizer": "adam",
        "pretrain.learning_rate": 1e-4,
        "pretrain.batch_tokens": case.batch_tokens,
        "pretrain.log_steps": case.log_steps,
        "pretrain.steps": case.log_steps * LOGGED_SPANS,
        "pretrain.compile": on_gpu,
    }
    flags = ["--parallel", str(workload), "--root", str(root), "--name", name, "--workers", "1"]
    flags += [f"--set={key}={value}" for key, value in settings.items()]
    subprocess.run([sys.executable, "-m", "cpcc_platform", "pretrain", *flags], stdout=sys.stderr, check=True)
    speeds = Tracking(Location(root)).metric_history(name, "train/tokens_per_second")
    return statistics.harmonic_mean([speed for _, speed in speeds[2:]])


def sorted_batches(corpus: Corpus, batch_tokens: int, count: int) -> list[list[torch.Tensor]]:
    """Padded sources and targets, of the corpus's own sentences."""
    tokens = (side[side != PAD].astype(np.int64) for side in corpus.take(np.arange(len(corpus))))
    sides = [np.split(side, np.flatnonzero(side == END)[:-1] + 1) for side in tokens]
    groups: list[list[tuple[np.ndarray, ...]]] = [[]]
    for pair in sorted(zip(*sides, strict=True), key=lambda pair: (max(map(len, pair)), len(pair[1]))):
        if (len(groups[-1]) + 1) * max(map(len, pair)) > batch_tokens:
            groups.append([])
        groups[-1].append(pair)
    return [
        [pad_sequence([*map(torch.tensor, side)], batch_first=True) for side in zip(*group, strict=True)]
        for group in random.Random(0).sample(groups, min(count, len(groups)))
    ]


def peer(case: Case, corpus: Corpus, device: torch.device) -> float:
    size = SIZES["base"]
    shape = {"layers": size.layers, "attention_heads": size.heads, "ffn_dim": size.feed_forward}
    config = MarianConfig.from_dict(
        {f"{stack}_{name}": value for stack in ("encoder", "decoder") for name, value in shape.items()}
        | {"vocab_size": len(corpus.vocabulary), "d_model": size.width, "activation_function": "relu"}
        | {"pad_token_id": PAD, "decoder_start_token_id": END, "scale_embedding": True, "use_cache": False}
    )
    model: torch.nn.Module = MarianMTModel(config)
    optimizer = torch.optim.Adam(model.to(device).train().parameters(), 1e-4, fused=True)
    batches = [
        [side.to(device) for side in b] for b in sorted_batches(corpus, case.batch_tokens, 3 * case.log_steps)
    ]
    for _ in range(2):  # The first pass warms up every shape.
        start = time.perf_counter()
        for source, target in batches:
            with torch.autocast(device.type, torch.bfloat16, hardware.has_bfloat16(device)):
                previous = functional.pad(target[:, :-1], (1, 0), value=END)
                logits = model(source, source != PAD, decoder_input_ids=previous).logits
                loss = functional.cross_entropy(
                    logits.flatten(0, 1), target.flatten(), ignore_index=PAD, label_smoothing=0.1
                )
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        loss.item()
        seconds = time.perf_counter() - start
    return sum(int((target != PAD).sum()) for _, target in batches) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    args = parser.parse_args()
    hardware.keep_freed_memory()
    device, results = hardware.best_device(), []
    with TemporaryDirectory() as scratch:
        workload, root = Path(scratch, "workload.en-de.tsv"), Path(scratch, "root")
        write_workload(workload)
        speeds = [ours(case, workload, root, device.type == "cuda") for case in CASES[device.type]]
        corpus = Corpus(next(root.glob("corpora/en-de-*")))
        for case, speed in zip(CASES[device.type], speeds, strict=True):
            rival = peer(case, corpus, device)
            name = f"pretraining, {device.type}, {case.batch_tokens} tokens an update"
            figures = {"ours": round(speed), "peer": round(rival), "ratio": round(speed / rival, 2)}
            results.append({"name": name, **figures, "target": case.target})
    rows = [[str(value) for value in result.values()] for result in results]
    print(json.dumps(results, indent=2) if args.json else table(list(results[0]), rows))


if __name__ == "__main__":
    main()
