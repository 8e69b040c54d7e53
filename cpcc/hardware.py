"""What this machine can do."""

import os
import shutil

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Natively: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def can_compile(device: torch.device) -> bool:
    """Inductor needs a C++ compiler on the CPU; Triton needs a C compiler and a Volta or later GPU."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (7, 0) and bool(shutil.which(os.getenv("CC", "gcc")))
    return bool(shutil.which(os.getenv("CXX", "g++")))
