"""What reading the history costs in `cpcc finetune`, beside our own sentence-level Transformer."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import jobs, models, workload
from benchmarks.results import Row, rate
from cpcc import hardware

SYSTEMS = {"cuda": ["cpcc", "cpcc-paper"], "cpu": ["cpcc"]}
STEPS = {"cuda": 900, "cpu": 6}
BATCH_TOKENS = {"cuda": 4096, "cpu": 2048}
DIALOGUES = 100
MOST_TIME = 1.5


def measure(scratch: Path) -> Iterator[Row]:
    device = hardware.best_device()
    train, dev = workload.chats(scratch, DIALOGUES, workload.TEST_TURNS), workload.chats(scratch, 1, 2)
    flags = ["--train", train, "--dev", dev, "--init", models.ours(scratch, "transformer", 16)]
    plain, *speeds = (
        jobs.tokens_per_second(
            scratch,
            "finetune",
            system,
            f"--system={system}",
            *flags,
            steps=STEPS[device.type],
            batch_tokens=BATCH_TOKENS[device.type],
            compile=device.type == "cuda",
        )
        for system in ("transformer", *SYSTEMS[device.type])
    )
    for system, speed in zip(SYSTEMS[device.type], speeds, strict=True):
        name = f"fine-tuning {system}, {device.type} / our transformer (tokens/s)"
        yield rate(name, speed, plain, 1 / MOST_TIME)
