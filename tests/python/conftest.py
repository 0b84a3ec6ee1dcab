import os
from collections.abc import Callable
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OCLTUNE_STORE", str(tmp_path / "store.db"))


@pytest.fixture
def examples() -> Path:
    return Path(__file__).parents[2] / "examples"


@pytest.fixture
def children() -> Callable[[], list[int]]:
    """Lists the processes that this one has started and not yet waited for."""

    def is_child(status: Path) -> bool:
        try:
            return f"\nPPid:\t{os.getpid()}\n" in status.read_text()
        except OSError:
            return False

    statuses = Path("/proc").glob
    return lambda: [int(one.parent.name) for one in statuses("[0-9]*/status") if is_child(one)]
