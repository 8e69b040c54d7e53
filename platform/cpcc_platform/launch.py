"""The two ways to run a plan's workers: as a Ray Train group, or alone in a Ray task."""

import logging
import uuid
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any

import ray
import ray.train.torch
import torch
from ray.train.backend import Backend
from ray.train.v2.api.config import FailureConfig, RunConfig, ScalingConfig
from ray.train.v2.api.exceptions import TrainingFailedError

from cpcc.errors import CpccError
from cpcc.hardware import best_device
from cpcc_platform import cluster, resources
from cpcc_platform.mailbox import Mailbox
from cpcc_platform.plans import Plan
from cpcc_platform.worker import work

MAX_RESTARTS = 3


def on_ray_train(asked: int | None, plan: Plan, mailbox: Mailbox) -> None:
    """A worker that dies restarts the group. After an error that would only come again, it ends."""

    def loop() -> None:
        if mailbox.refusal():
            return
        torch.set_num_threads(max(1, resources.cores() // ray.train.get_context().get_local_world_size()))
        try:
            work(plan, mailbox.report, ray.train.torch.get_device())
        except CpccError as error:
            mailbox.refusal(str(error))
            raise  # Frees the other workers, who may be waiting for this one.

    workers = resources.train_workers(asked, plan.settings)
    logging.getLogger("ray.train").setLevel(logging.CRITICAL)
    with TemporaryDirectory() as scratch:
        # Ray Train insists on storage that every node can write to, though our checkpoints live elsewhere.
        storage = plan.location / ".ray"
        try:
            ray.train.torch.TorchTrainer(
                loop,
                torch_config=_LoopbackConfig(scratch) if cluster.is_loopback() else None,
                scaling_config=ScalingConfig(num_workers=workers, use_gpu=resources.cluster_gpus() > 0),
                run_config=RunConfig(  # type: ignore[arg-type]
                    name=uuid.uuid4().hex,
                    storage_path=storage.path,
                    storage_filesystem=storage.filesystem,
                    failure_config=FailureConfig(max_failures=MAX_RESTARTS),
                ),
            ).fit()
        except TrainingFailedError as error:
            raise CpccError(
                mailbox.refusal() or f"the workers of {plan.name} failed {MAX_RESTARTS + 1} times:\n{error}"
            ) from None
        finally:
            storage.remove()
    if refusal := mailbox.refusal():
        raise CpccError(refusal)


def in_task(share: resources.Share, function: Callable[[], Any]) -> Any:
    """Runs `function` on its share of the cluster, and raises the errors meant for users as they were."""

    @ray.remote(num_gpus=share.gpus)
    def task() -> Any:
        torch.set_num_threads(share.threads())
        try:
            return function()
        except CpccError as error:
            return error

    result = ray.get(task.remote())
    if isinstance(result, CpccError):
        raise result
    return result


def alone(share: resources.Share, plan: Plan, mailbox: Mailbox) -> None:
    """Spares the start of a Ray Train group, which tells when many short runs follow each other."""
    in_task(share, lambda: work(plan, mailbox.report, best_device()))


class _LoopbackConfig(ray.train.torch.TorchConfig):
    """PyTorch's own rendezvous listens on every interface, so workers on one machine meet in a file."""

    def __init__(self, folder: str) -> None:
        super().__init__()
        self.folder = folder

    @property
    def backend_cls(self) -> type[Backend]:
        return _LoopbackBackend


class _LoopbackBackend(Backend):
    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        if len(worker_group) > 1:
            worker_group.execute(_meet, f"file://{backend_config.folder}/{uuid.uuid4().hex}")


def _meet(url: str) -> None:
    context = ray.train.get_context()
    backend = "nccl" if ray.train.torch.get_device().type == "cuda" else "gloo"
    torch.distributed.init_process_group(
        backend, url, world_size=context.get_world_size(), rank=context.get_world_rank()
    )
