"""Fitting a small convex model exactly."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor


@torch.enable_grad()
def minimise(loss: Callable[[], Tensor], parameters: Iterable[Tensor], steps: int = 40) -> None:
    optimiser = torch.optim.LBFGS(parameters, max_iter=steps, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimiser.zero_grad()
        value = loss()
        torch.autograd.backward(value)
        return value

    optimiser.step(closure)  # type: ignore[no-untyped-call]
