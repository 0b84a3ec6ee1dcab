"""Runs `ocltune probe` and clpeak on the first device, and prints each figure's ratio.

clpeak's figure is the best of its vector widths. It times by events, as the probe does.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

# clpeak's test: the probe's figures, each with the path to clpeak's numbers.
TESTS = {
    "compute-sp": {"float_gflops": "single_precision_compute/*"},
    "compute-dp": {"double_gflops": "double_precision_compute/*"},
    "global-bandwidth": {"global_read_gbs": "global_memory_bandwidth/*"},
    "transfer-bandwidth": {
        "upload_gbs": "transfer_bandwidth/enqueuewritebuffer",
        "download_gbs": "transfer_bandwidth/enqueuereadbuffer",
    },
    "kernel-latency": {"launch_latency_us": "kernel_launch_latency"},
}


def run_probe(program: Path, folder: Path) -> dict[str, float]:
    start = time.perf_counter()
    output = subprocess.check_output(
        [program.resolve(), "probe", "--device", "0", "--store", folder / "store.db", "--json"],
        stderr=subprocess.DEVNULL,
    )
    print(f"ocltune probe, all figures: {time.perf_counter() - start:.1f} s", flush=True)
    limits: dict[str, float] = json.loads(output)["limits"]
    return limits


def run_clpeak(test: str, folder: Path) -> dict[str, float]:
    report = folder / "clpeak.xml"
    start = time.perf_counter()
    subprocess.check_output(
        ["clpeak", "-p", "0", "-d", "0", "--use-event-timer", f"--{test}", "-f", report]
    )
    print(f"clpeak --{test}: {time.perf_counter() - start:.1f} s", flush=True)
    root = ElementTree.parse(report).getroot()
    return {
        figure: max(float(element.text or "") for element in elements)
        for figure, path in TESTS[test].items()
        if (elements := root.findall(f".//{path}"))
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the ocltune executable")
    parser.add_argument("--tests", nargs="+", choices=TESTS, default=list(TESTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ours = run_probe(arguments.program, Path(folder))
        for test in arguments.tests:
            for figure, theirs in run_clpeak(test, Path(folder)).items():
                print(
                    f"  {figure:<18} ocltune {ours[figure]:8.2f}  clpeak {theirs:8.2f}"
                    f"  ratio {ours[figure] / theirs:.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
