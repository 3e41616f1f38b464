"""Where training runs, and in which precision."""

from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING

from kibitz.core.errors import KibitzError

if TYPE_CHECKING:
    import torch


class Device(StrEnum):
    """A device to run torch on.

    Torch loads only when one is used, so that the window and `--help` can list them.
    """

    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"

    def is_available(self) -> bool:
        import torch

        if self is Device.CUDA:
            return torch.cuda.is_available()
        return self is not Device.MPS or torch.backends.mps.is_available()

    def resolve(self) -> "torch.device":
        import torch

        if self is Device.AUTO:
            # MPS must be asked for: it is reported to crash when two threads use it.
            return torch.device(Device.CUDA if Device.CUDA.is_available() else Device.CPU)
        if not self.is_available():
            raise KibitzError(f"device {self}: not available on this computer; use cpu or auto")
        return torch.device(self)


def use_threads(count: int) -> None:
    """Set the number of threads for torch work on the calling thread.

    One is quickest for a single state beside a window.
    """
    import torch
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")  # numpy's idle threads spin, and starve torch's
    torch.get_num_threads()  # a thread's first call resets its count to the one last set anywhere
    torch.set_num_threads(count)


@cache
def prefers_bfloat16(device: "torch.device") -> bool:
    """Return whether the device has hardware for bfloat16, which is slower when emulated.

    The choice is not made by timing, so a seed repeats a run.
    """
    import torch

    if device.type == Device.CUDA:
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return device.type == Device.CPU and any(features.get(f) for f in ("avx512_bf16", "amx_bf16"))


def low_precision(device: "torch.device") -> "torch.autocast":
    import torch

    return torch.autocast(device.type, torch.bfloat16, enabled=prefers_bfloat16(device))
