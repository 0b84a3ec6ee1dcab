"""Kernel Tuner's two calls, for OpenCL."""

from .calls import run_kernel, tune_kernel

__all__ = ["run_kernel", "tune_kernel"]
