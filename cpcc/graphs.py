"""Replaying a function as a CUDA graph, which spares the launch of each of its kernels."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

WARM_UP_CALLS = 3


def graphed(functions: Sequence[Callable[[], None]]) -> list[Callable[[], None]]:
    """They share their scratch memory, so none may leave a result in a tensor that it made."""
    pool, stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()
    return [Graphed(function, pool, stream) for function in functions]


class Graphed:
    """Calls `function`, which must work in place on tensors that never move or change shape.

    The first calls really run it, so warming up takes no extra steps and undoes nothing.
    """

    def __init__(self, function: Callable[[], None], pool: Any, stream: torch.cuda.Stream) -> None:
        self._function, self._pool, self._stream = function, pool, stream
        self._graph = torch.cuda.CUDAGraph()
        self._calls = 0

    def __call__(self) -> None:
        self._calls += 1
        if self._calls <= WARM_UP_CALLS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._function()
            torch.cuda.current_stream().wait_stream(self._stream)
            return
        if self._calls == WARM_UP_CALLS + 1:
            self._capture()
        self._graph.replay()

    def _capture(self) -> None:
        # Streams are reused, and dropping a graph frees its stream's cuBLAS workspace under any other graph.
        # Cleared on both sides, the workspace lies in this graph's own pool.
        torch._C._cuda_clearCublasWorkspaces()
        # NCCL's watchdog thread goes on calling CUDA during the capture.
        with torch.cuda.graph(self._graph, self._pool, self._stream, capture_error_mode="thread_local"):
            self._function()
        torch._C._cuda_clearCublasWorkspaces()
