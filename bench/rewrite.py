"""Measures generated variants, through whole capture, tune and exec runs.

`textbook` tunes plain programs. Each is then run with and without `exec`, in turns, and the fastest
run of each counts. The times are those of its launches, after one that warms up.

`libraries` counts the kernels of OpenCV and FFmpeg that are parsed and get a right variant.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from whole_programs import commands

ROOT = Path(__file__).resolve().parent.parent
# These were written after the variants had been designed.
HELD_OUT = ["edges", "fourier", "hot_spots", "molecules", "softmax", "two_rank_update"]
RUN_MS = 400


class Bench:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options = options
        self.work = work
        self.program = str(options.build / "ocltune")
        self.environment = {"OPENCV_OPENCL_DEVICE": ":CPU:"} | os.environ
        self.environment["OCLTUNE_STORE"] = str(work / "store.db")
        if options.runtime:
            self.environment["OCL_ICD_VENDORS"] = str(options.runtime / "etc/OpenCL/vendors")
            self.environment["LD_LIBRARY_PATH"] = str(options.runtime / "lib")

    def run(self, *command: str, check: bool = True) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run(command, capture_output=True, env=self.environment, check=False)
        if check and done.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr.decode(errors='replace')}")
        return done

    def capture(self, name: str, program: list[str], *options: str) -> list[Path]:
        self.run(self.program, "capture", "-o", str(self.work / name), *options, "--", *program)
        return sorted((self.work / name).glob("*.json"))

    def every_kernel(self, name: str, program: list[str]) -> tuple[int, list[Path]]:
        """How many kernels a captured program launched, and a problem file for each."""
        profile = json.loads((self.work / name / ".ocltune/profile").read_text())
        kernels = {line["kernel"] for line in profile["runs"][0]["lines"]}
        files = self.capture(f"{name}-all", program, *(f"--kernel={one}" for one in kernels))
        return len(kernels), list({file.name.split("-")[0]: file for file in files}.values())

    def tune(self, name: str, kernels: int) -> float:
        """Gives the gain that the tuning expects on the device."""
        budget = f"--budget={self.options.seconds * kernels}s"
        done = self.run(self.program, "tune", str(self.work / name), "--json", budget)
        tuning = json.loads(done.stdout)
        return float(tuning["device_ms"] / tuning["tuned_device_ms"])

    def timed(self, *command: str) -> tuple[float, bytes]:
        time_ms, result = self.run(*command).stdout.split()
        return float(time_ms), result

    def textbook_gain(self, host: list[str], name: str) -> tuple[float, bool]:
        once_ms, _ = self.timed(*host, name, "1")
        repeats = max(2, round(RUN_MS / once_ms))
        program = [*host, name, str(repeats)]
        expected = self.tune(name, len(self.capture(name, program)))
        plain, tuned = [], []
        for _ in range(self.options.rounds):
            plain.append(self.timed(*program))
            tuned.append(self.timed(self.program, "exec", "--", *program))
        is_same = len({result for _, result in plain + tuned}) == 1
        before, after = min(plain)[0] / repeats, min(tuned)[0] / repeats
        print(
            f"| {name}{' (held out)' if name in HELD_OUT else ''} | {before:.3g} | {after:.3g} "
            f"| {before / after:.2f}x | {expected:.2f}x | {'same' if is_same else 'DIFFERENT'} |",
            flush=True,
        )
        return before / after, is_same

    def textbook(self) -> bool:
        host = [
            str(self.options.build / "bench/program_textbook"),
            str(ROOT / "bench/programs/textbook"),
        ]
        names = self.options.programs or self.run(*host, check=False).stdout.decode().split()
        print("| Program | Plain, ms | Under exec, ms | Gain | Expected | Results |")
        print("|---|---|---|---|---|---|")
        results = {name: self.textbook_gain(host, name) for name in names}
        for label, chosen in ("All", names), ("Held out", set(names) & set(HELD_OUT)):
            if gains := [results[name][0] for name in chosen]:
                mean = statistics.geometric_mean(gains)
                print(f"{label}: {mean:.2f}x as a geometric mean, and {min(gains):.2f}x at least")
        return all(is_same for _, is_same in results.values())

    def try_variants(self, file: Path) -> tuple[bool, bool, bool, float]:
        """Whether it has variants, the simplest is right, and one with vectors is; and seconds."""
        start = time.perf_counter()
        folder = str(self.work / "rewritten")
        done = self.run(self.program, "rewrite", str(file), "-o", folder, "--json", check=False)
        seconds = time.perf_counter() - start
        kernel = json.loads(done.stdout)["kernels"][0]

        def is_right(*config: str) -> bool:
            command = self.program, "run", str(file), "--config", "REWRITE=1", *config
            return self.run(*command, check=False).returncode == 0

        has_vectors = "vectors" in kernel["variants"] and (
            is_right("VECTOR=8") or is_right("VECTOR=8", "VECTOR_MATH=0")
        )
        has_any = bool(kernel["variants"]) and (has_vectors or is_right())
        if not has_vectors:
            print(
                file.name, "has no right vectors" if has_any else "has no right variant", end=": "
            )
            print(*kernel["notes"], flush=True)
        return bool(kernel["variants"]), has_any, has_vectors, seconds

    def libraries(self) -> bool:
        rows = []
        for name in self.options.programs or ["opencv", "ffmpeg"]:
            program = commands(self.options)[name]
            files = self.capture(name, program)
            kernels, samples = self.every_kernel(name, program)
            parsed, right, vectors, seconds = zip(*map(self.try_variants, samples), strict=True)
            gain = f"{self.tune(name, len(files)):.2f}x" if self.options.seconds else "not tuned"
            rows.append(
                f"| {name} | {kernels} | {sum(parsed)} | {sum(right)} | {sum(vectors)} "
                f"| {max(seconds):.2f} | {gain} |"
            )
        print(
            "| Program | Kernels | Rewritten | Right | With vectors | Slowest rewrite, s | Gain |"
        )
        print("|---|---|---|---|---|---|---|", *rows, sep="\n")
        return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["textbook", "libraries"])
    parser.add_argument("programs", nargs="*", help="default: all of the suite's")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=ROOT / "build")
    parser.add_argument("--seconds", type=int, default=30, help="of tuning for each kernel")
    parser.add_argument("--rounds", type=int, default=3, help="runs with and without exec")
    parser.add_argument(
        "--runtime", type=Path, help="another OpenCL runtime's prefix, with etc/OpenCL and lib"
    )
    parser.add_argument("--side", type=int, default=512, help="of the libraries' pictures")
    parser.add_argument("--opencv", default="/usr/bin/python3", help="a Python that has OpenCV")
    parser.add_argument("--keep", type=Path, help="a folder for the captures and the store")
    parser.set_defaults(pyopencl=sys.executable)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, options.keep or Path(scratch))
        is_right = bench.textbook() if options.suite == "textbook" else bench.libraries()
    sys.exit(0 if is_right else 1)


if __name__ == "__main__":
    main()
