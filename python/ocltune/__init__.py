"""Finds the fastest correct configuration of an OpenCL kernel."""

from ._core import Error
from ._core import version as __version__
from .bests import Bests, Plan, load
from .kernel_tuner import run_kernel, tune_kernel
from .models import Model, explain, fit, predict, replay
from .mutual_information import mi
from .problem import Problem, buffer, launch, output
from .result import Result
from .tuning import tune

__all__ = [
    "Bests",
    "Error",
    "Model",
    "Plan",
    "Problem",
    "Result",
    "__version__",
    "buffer",
    "explain",
    "fit",
    "launch",
    "load",
    "mi",
    "output",
    "predict",
    "replay",
    "run_kernel",
    "tune",
    "tune_kernel",
]
