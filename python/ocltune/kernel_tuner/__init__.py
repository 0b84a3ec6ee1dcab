"""Kernel Tuner's two calls, for OpenCL."""

from .calls import run_kernel, tune_kernel
from .observers import NVMLObserver

__all__ = ["NVMLObserver", "run_kernel", "tune_kernel"]
