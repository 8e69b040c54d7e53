"""What the workers' hardware allows. Every rank must call these, and all get the same answer."""

import math

import torch

from cpcc import hardware
from cpcc.examples.feed import Feed
from cpcc.model.transformer import Transformer
from cpcc.schedule import Stage
from cpcc.spec import ModelSpec
from cpcc.training import workers
from cpcc.training.checkpoint import Progress
from cpcc.training.loss import LOGITS_AT_ONCE

MAX_MICRO_BATCH_TOKENS = {"cpu": 2048, "cuda": 32768}
BYTES_PER_ACTIVATION = 400
"""For each target position, layer and unit of width, with room for the contexts."""
KEPT_FOR_RECOMPUTING = 0.1
"""The share of those that a layer keeps with `recompute`."""
CPU_ACTIVATION_BYTES = 4 * 2**30
GPU_BYTES_PER_LOGIT = 8
COMPILE_FROM_WORK = {"cpu": 4e13, "cuda": 3e14}
"""Target tokens times parameters, from which a run is compiled. Compiling takes about a minute, once."""


def starting_progress(stage: Stage, model: Transformer, resumed: Progress | None) -> Progress:
    """Rounding differs between the paths, so a resumed run stays on its own where the machines allow."""
    progress = resumed or Progress(compiled=False, bfloat16=True, may_repack=True)
    is_native = all(workers.gather(hardware.has_bfloat16(model.device)))
    progress.bfloat16 = progress.bfloat16 and is_native if stage.bfloat16 is None else stage.bfloat16
    if stage.compile is not None:
        progress.compiled = stage.compile
    elif not resumed:
        progress.compiled = _is_worth_compiling(stage, model, progress.bfloat16)
    return progress


def _is_worth_compiling(stage: Stage, model: Transformer, bfloat16: bool) -> bool:
    """Rows with cues are so loose that repacking them, which compiled layers rule out, gains more."""
    work = stage.steps * stage.batch_tokens * sum(parameter.numel() for parameter in model.parameters())
    repacks_cues = model.spec.cues and may_repack(model.device, bfloat16)
    return work > COMPILE_FROM_WORK[model.device.type] and not repacks_cues


def may_repack(device: torch.device, bfloat16: bool) -> bool:
    """Whether shapes may vary. A GPU replays graphs, and in bfloat16 a CPU builds kernels for each shape."""
    return device.type == "cpu" and not bfloat16


def feed_for(stage: Stage, spec: ModelSpec, device: torch.device) -> Feed:
    """Micro-batches fit the smallest GPU, since ranks that cut an update differently would skip rows."""
    limit = stage.micro_batch_tokens or min(workers.gather(_most_tokens(stage, spec, device)))
    update_rows = stage.update_rows(spec.row_tokens)
    micro_batches = math.ceil(update_rows / max(1, limit // spec.row_tokens))
    if not stage.micro_batch_tokens:
        micro_batches += -micro_batches % workers.count()
    return Feed(
        stage.seed, update_rows, math.ceil(update_rows / micro_batches), workers.rank(), workers.count()
    )


def _most_tokens(stage: Stage, spec: ModelSpec, device: torch.device) -> int:
    """The weights and the optimisers must be on the device already."""
    layers = 1 + KEPT_FOR_RECOMPUTING * spec.size.layers if stage.recompute else spec.size.layers
    per_token, room = BYTES_PER_ACTIVATION * layers * spec.size.width, CPU_ACTIVATION_BYTES
    if device.type == "cuda":
        room = torch.cuda.get_device_properties(device).total_memory - torch.cuda.memory_allocated(device)
        # The logits grow with the micro-batch only until they are taken in chunks.
        in_chunks = (room - GPU_BYTES_PER_LOGIT * LOGITS_AT_ONCE["cuda"]) / per_token
        whole = room / (per_token + GPU_BYTES_PER_LOGIT * spec.vocabulary_size)
        return min(MAX_MICRO_BATCH_TOKENS["cuda"], int(max(in_chunks, whole)))
    return min(MAX_MICRO_BATCH_TOKENS["cpu"], int(room / per_token))
