"""Captures, tunes and runs programs that know nothing of ocltune.

For each it prints the share of the device's time whose problem files run unedited, the gain that
tuning expects there, how many launches `exec` replaced, and whether the output stayed the same.
OpenCV and FFmpeg are Debian's python3-opencv and ffmpeg.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FILTERS = "unsharp_opencl,avgblur_opencl=3,sobel_opencl,dilation_opencl,transpose_opencl"


def commands(options: argparse.Namespace) -> dict[str, list[str]]:
    side = str(options.side)
    built = options.build / "bench"
    scripts = ROOT / "bench/programs"
    ffmpeg = (
        "ffmpeg -nostdin -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi"
        f" -i testsrc2=size={side}x{side} -frames:v 5"
        f" -vf format=yuv420p,hwupload,{FILTERS},hwdownload,format=yuv420p -f rawvideo -"
    )
    return {
        "c": [str(built / "program_heat"), side, "300"],
        "c++": [str(built / "program_eliminate"), side],
        "pyopencl": [options.pyopencl, str(scripts / "arrays.py"), side],
        "opencv": [options.opencv, str(scripts / "filters.py"), side],
        "ffmpeg": ffmpeg.split(),
        "clblast": [str(built / "program_gemm"), side],
    }


def measure(name: str, program: list[str], options: argparse.Namespace, work: Path) -> bool:
    ocltune = str(options.build / "ocltune")
    folder = work / name
    environment = {"OPENCV_OPENCL_DEVICE": ":CPU:"} | os.environ
    environment["OCLTUNE_STORE"] = str(work / "store.db")

    def run(*command: str, check: bool = True) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run(command, capture_output=True, env=environment, check=False)
        if options.verbose or (check and done.returncode != 0):
            sys.stderr.buffer.write(done.stderr)
            sys.stderr.flush()
        if check:
            done.check_returncode()
        return done

    plain = run(*program).stdout
    captured = run(ocltune, "capture", "-o", str(folder), "--", *program).stdout
    tuning = json.loads(
        run(ocltune, "tune", str(folder), "--json", "--budget", options.budget).stdout
    )
    problems = tuning["problems"]
    running = [
        one for one in problems if run(ocltune, "run", one["file"], check=False).returncode == 0
    ]
    share = sum(one["captured_ms"] for one in running) / tuning["device_ms"]
    tuned = run(ocltune, "exec", "--verbose", "--", *program)
    counts = re.findall(rb": (\d+) of (\d+) launches", tuned.stderr)
    replaced, launches = (sum(int(count[part]) for count in counts) for part in (0, 1))
    is_same = plain == captured == tuned.stdout
    print(
        f"| {name} | {len(running)} of {len(problems)} | {100 * share:.1f} % "
        f"| {tuning['device_ms'] / tuning['tuned_device_ms']:.2f}x | {replaced} of {launches} "
        f"| {'same' if is_same else 'DIFFERENT'} |",
        flush=True,
    )
    return is_same


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help="c, c++, pyopencl, opencv, ffmpeg or clblast")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=ROOT / "build")
    parser.add_argument("--side", type=int, default=512, help="of each picture or matrix")
    parser.add_argument("--budget", default="60s", help="for tuning each program")
    parser.add_argument("--pyopencl", default=sys.executable, help="a Python that has PyOpenCL")
    parser.add_argument("--opencv", default="/usr/bin/python3", help="a Python that has OpenCV")
    parser.add_argument("--keep", type=Path, help="a folder for the captures and the store")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    known = commands(options)
    print("| Program | Files that run | Their share | Gain on the device | Replaced | Output |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        work = options.keep or Path(scratch)
        same = [measure(name, known[name], options, work) for name in options.programs or known]
    sys.exit(0 if all(same) else 1)


if __name__ == "__main__":
    main()
