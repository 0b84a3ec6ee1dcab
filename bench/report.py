"""Times `ocltune report` on recordings, and then loading and sorting each page in Chromium."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

# Each heading is chosen twice, for both directions. Reading a height forces the layout.
SLOWEST_SORT_MS = """Math.max(...[...document.querySelectorAll("th")].flatMap((heading) =>
  [0, 1].map(() => {
    const start = performance.now();
    heading.click();
    document.body.offsetHeight;
    return performance.now() - start;
  })))"""
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


class Browser:
    """Headless Chromium, driven through its DevTools pipe."""

    def __init__(self, profile: Path) -> None:
        self.process = subprocess.Popen(
            [str(ROOT / "scripts" / "chromium.sh"), str(profile), "--remote-debugging-pipe"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self.unread = b""
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 20)
            if not more:
                raise RuntimeError("Chromium ended")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method: str, **params: object) -> Any:
        assert self.process.stdin
        request = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while "id" not in (reply := self.receive()):
            pass
        return reply["result"]

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, awaitPromise=True)
        return reply["result"].get("value")

    def load(self, page: Path) -> None:
        self.call("Page.navigate", url=page.as_uri())
        while self.receive().get("method") != "Page.loadEventFired":
            pass
        self.evaluate(PAINTED)

    def close(self) -> None:
        self.session = {}
        self.call("Browser.close")
        self.process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path)
    parser.add_argument("--ocltune", type=Path, default=ROOT / "build" / "ocltune")
    arguments = parser.parse_args()
    print("| Recording | Trials | Writing, s | Size, MB | Load and paint, s | Slowest sort, ms |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        browser = Browser(Path(folder) / "profile")
        for index, recording in enumerate(arguments.recordings):
            page = Path(folder) / f"{index}.html"
            command = [arguments.ocltune, "report", recording, "-o", page, "--json"]
            start = time.perf_counter()
            trials = json.loads(subprocess.check_output(command))["trials"]
            written = time.perf_counter()
            browser.load(page)
            loaded = time.perf_counter()
            print(
                f"| {recording.name} | {trials} | {written - start:.2f} "
                f"| {page.stat().st_size / 1e6:.2f} | {loaded - written:.2f} "
                f"| {browser.evaluate(SLOWEST_SORT_MS):.0f} |",
                flush=True,
            )
        browser.close()


if __name__ == "__main__":
    main()
