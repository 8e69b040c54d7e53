"""Replaying a function as a CUDA graph, which spares the launch of each of its kernels."""

from collections.abc import Callable

import torch

WARM_UP_CALLS = 3


class Graphed:
    """Calls `function`, which must work in place on tensors that never move or change shape.

    The first calls really run it, so warming up takes no extra steps and undoes nothing.
    """

    def __init__(self, function: Callable[[], None]) -> None:
        self._function = function
        self._stream = torch.cuda.Stream()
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
            # NCCL's watchdog thread goes on calling CUDA during the capture.
            with torch.cuda.graph(self._graph, stream=self._stream, capture_error_mode="thread_local"):
                self._function()
        self._graph.replay()
