"""What this machine can do."""

import ctypes
import os
import platform
import shutil

import torch


def best_device() -> torch.device:
    return (
        torch.device("cuda", torch.cuda.current_device())
        if torch.cuda.is_available()
        else torch.device("cpu")
    )


def has_bfloat16(device: torch.device) -> bool:
    """Natively: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def has_int8() -> bool:
    """On the CPU. Without AVX-512 VNNI, oneDNN's int8 products may saturate."""
    return torch.backends.mkldnn.is_available() and torch.cpu._is_vnni_supported()


def can_compile(device: torch.device) -> bool:
    """Inductor needs a C++ compiler on the CPU; Triton needs a C compiler and a Volta or later GPU."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (7, 0) and bool(
            shutil.which(os.getenv("CC", "gcc"))
        )
    return bool(shutil.which(os.getenv("CXX", "g++")))


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and the page faults cost a quarter of a CPU step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, most_mappings = -1, -2, -4
        for option, size in {trim_threshold: 2**31 - 1, top_pad: 2**28, most_mappings: 0}.items():
            ctypes.CDLL(None).mallopt(option, size)
