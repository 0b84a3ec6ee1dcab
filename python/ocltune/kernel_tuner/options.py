"""What the options of Kernel Tuner's calls mean here, and which of them cannot be honoured."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

_STRATEGIES = """adaptive_tabu_greywolf basinhopping bayes_opt brute_force diff_evo dual_annealing
firefly_algorithm genetic_algorithm greedy_ils greedy_mls hybrid_vndx minimize mls nsga2 nsga3
ordered_greedy_mls pso pyatf_strategies random_sample simulated_annealing skopt""".split()

#: These steer the inside of one of Kernel Tuner's strategies.
_STRATEGY_SETTINGS = """B0 CR F T T_min acq_func alpha batch_size budget c1 c2 cand_pool
constraint_aware cooling covariancekernel covariancelengthscale crossover_operator crossover_prob
elite_size fraction gamma jump_rate k kappa learner lie_strategy maxiter method mutation_chance
mutation_prob neighbor no_improvement num_initial order pack_size popsize popsize_times_dimensions
random_walk randomize ref_dirs_list restart restart_iter restart_ratio samplingmethod
searchspace_construction_options searchtechnique shake_rate skopt_kwargs stagn_limit t0 t_decay
t_min tabu_factor tabu_size temp0 use_searchspace_cache w x0""".split()

_ALTERNATIVES = {
    "cmem_args": "OpenCL takes constant memory as an argument, so add the array to arguments",
    "texmem_args": "give ocltune.tune a problem with an `image` buffer",
    "compiler": "the OpenCL driver compiles the kernel, and takes compiler_options",
    "parallel": "workers already compile side by side; ocltune.tune(device='gpus') uses several "
    "devices",
}


def refuse_unsupported(lang: str | None, smem_args: Mapping[str, Any] | None, **given: Any) -> None:
    if lang is not None and lang.lower() != "opencl":
        raise NotImplementedError(
            f"lang={lang!r} is not supported, as ocltune tunes OpenCL only; use Kernel Tuner for it"
        )
    if smem_args and list(smem_args) != ["size"]:
        raise ValueError(f"smem_args takes the key 'size' alone, not {list(smem_args)}")
    for name, value in given.items():
        if value:
            raise NotImplementedError(f"{name} is not supported: {_ALTERNATIVES[name]}")


def joined_options(compiler_options: str | Sequence[str] | None) -> str:
    return (
        compiler_options if isinstance(compiler_options, str) else " ".join(compiler_options or [])
    )


def named_objectives(
    objective: str | Sequence[str] | None,
    higher_is_better: bool | Sequence[bool] | None,
    objectives: Mapping[str, bool] | None,
) -> dict[str, bool | None]:
    """Whether higher is better in each, where the script says."""
    if objectives:
        if not isinstance(objectives, Mapping):
            raise ValueError("objectives must be a dictionary that says whether higher is better")
        return dict(objectives)
    names = [objective] if isinstance(objective, str) else list(objective or ["time"])
    if not isinstance(higher_is_better, Sequence):
        return dict.fromkeys(names, higher_is_better)
    if len(higher_is_better) != len(names):
        raise ValueError("objective_higher_is_better must have an entry for each objective")
    return dict(zip(names, higher_is_better, strict=True))


@dataclass
class Search:
    strategy: Literal["model", "exhaustive"]
    trials: int | None
    seconds: float | None
    seed: int


def search_for(
    strategy: Any, strategy_options: Mapping[str, Any] | None, size: float, seed: int | None
) -> Search:
    """`size` is the number of valid configurations."""
    if strategy is not None and not isinstance(strategy, str):
        raise NotImplementedError(
            "a strategy of your own is not supported; name any of Kernel Tuner's for ocltune's "
            "model, or use TuneSettings::make_strategy in C++"
        )
    if strategy and strategy not in _STRATEGIES:
        raise ValueError(f"unknown strategy {strategy!r}; choose from {', '.join(_STRATEGIES)}")
    options = dict(strategy_options or {})
    trials, seconds = options.pop("max_fevals", None), options.pop("time_limit", None)
    if strategy == "random_sample":
        fraction = options.pop("fraction", 0.1)
        if not 0 < fraction <= 1:
            raise ValueError("strategy_options: fraction must be above 0, and at most 1")
        trials = math.ceil(fraction * size) if trials is None else trials
    if (trials is not None and trials < 1) or (seconds is not None and seconds <= 0):
        raise ValueError("strategy_options: max_fevals and time_limit must be positive")
    if unknown := [name for name in options if name not in _STRATEGY_SETTINGS]:
        raise ValueError(f"unknown strategy_options {unknown}; give max_fevals or time_limit")
    if options:
        warnings.warn(
            f"strategy_options {list(options)} have no effect, as ocltune's model does the search; "
            "it takes max_fevals and time_limit",
            stacklevel=3,
        )
    is_exhaustive = not strategy or strategy == "brute_force"
    trials = (
        None if trials is None or (is_exhaustive and trials >= size) else int(min(trials, size))
    )
    return Search("exhaustive" if is_exhaustive else "model", trials, seconds, seed or 0)
