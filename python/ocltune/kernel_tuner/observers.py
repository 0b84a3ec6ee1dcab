"""Kernel Tuner's NVML observer, as ocltune's metrics of energy and power."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

#: For each of its observables that can be honoured, the metric that gives it.
METRICS = {"nvml_energy": "energy_j", "nvml_power": "power_w"}

_SETTINGS = ("nvml_pwr_limit", "nvml_gr_clock", "nvml_mem_clock")


class NVMLObserver:
    """Stands for Kernel Tuner's own, which works too. The meter is the tuned device's."""

    def __init__(self, observables: Iterable[str], *_arguments: Any, **_options: Any) -> None:
        self.observables = list(observables)


def observed_keys(observers: Sequence[Any] | None, parameters: Iterable[str]) -> list[str]:
    """The keys that the observers add to a row."""
    if settings := [name for name in parameters if name in _SETTINGS]:
        raise NotImplementedError(
            f"{settings[0]} cannot be tuned, as ocltune changes no clock and no power limit; set "
            "it with nvidia-smi before each call"
        )
    keys: list[str] = []
    for observer in observers or []:
        if type(observer).__name__ != NVMLObserver.__name__:
            raise NotImplementedError(
                f"of the observers, only NVMLObserver is supported, not {type(observer).__name__}; "
                "compute from the time with metrics, or use a `command` problem in ocltune.tune"
            )
        # Kernel Tuner's hands those of power to an observer of its own.
        continuous = getattr(observer, "continuous_observer", None)
        keys += [*observer.observables, *getattr(continuous, "observables", [])]
    if unknown := [key for key in keys if key not in METRICS]:
        raise NotImplementedError(f"NVMLObserver gives {list(METRICS)} here, not {unknown}")
    return list(dict.fromkeys(keys))


def observations(metrics: Mapping[str, Any]) -> dict[str, Any]:
    """What a trial's metrics add to its row."""
    return {key: metrics[name] for key, name in METRICS.items() if name in metrics}


def trial_metrics(row: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse, for a row from a cache."""
    metrics = {name: row[key] for key, name in METRICS.items() if key in row}
    return metrics | {"time_ms": row["time"]} if metrics and "time" in row else {}
