"""Training steps as CUDA graphs.

A step on 32 short names is about a thousand tiny kernels, so a GPU mostly waits for Python to
launch them. A graph is recorded once for each shape of batch, and launches them all in one call.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class _Recording:
    """A graph always reads and writes the same memory, which these tensors hold."""

    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    loss: Tensor
    gradients: list[Tensor | None]


class Graphs:
    """Each call replaces the network's gradients, and the loss that the last call gave."""

    def __init__(self, network: torch.nn.Module) -> None:
        self.network = network
        self.parameters = list(network.parameters())
        self.stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        # Only one step is under way at a time, so all can use the same memory for their work.
        self.pool = torch.cuda.graph_pool_handle()
        self.recordings: dict[tuple[torch.Size, ...], _Recording] = {}

    def run(self, backward: Callable[..., Tensor], inputs: Sequence[Tensor]) -> Tensor:
        """`backward` is the same each time. No value on the GPU may steer its Python code."""
        shapes = tuple(one.shape for one in inputs)
        if shapes not in self.recordings:
            self.recordings[shapes] = self._record(backward, [one.cuda() for one in inputs])
        recording = self.recordings[shapes]
        for kept, one in zip(recording.inputs, inputs, strict=True):
            kept.copy_(one, non_blocking=True)
        recording.graph.replay()
        for weights, gradient in zip(self.parameters, recording.gradients, strict=True):
            weights.grad = gradient
        return recording.loss

    def _record(self, backward: Callable[..., Tensor], inputs: list[Tensor]) -> _Recording:
        # Libraries set themselves up on a first call, which must stay out of the graph.
        self.network.zero_grad()
        torch.cuda.synchronize()
        with torch.cuda.stream(self.stream):
            backward(*inputs)
        torch.cuda.synchronize()
        self.network.zero_grad()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self.pool, self.stream):
            loss = backward(*inputs)
        return _Recording(graph, inputs, loss, [weights.grad for weights in self.parameters])
