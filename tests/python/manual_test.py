"""Runs the manual's opening examples as a reader would, and follows its links."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ocltune

ROOT = Path(__file__).parents[2]
BUILD = Path(ocltune.__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("results/*.md")]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.fixture
def installed(tmp_path: Path, examples: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Lays the build out as an installation, without the time that copying it would take."""
    (tmp_path / "examples").symlink_to(examples)
    libraries = tmp_path / "prefix/lib"
    (libraries / "pkgconfig").mkdir(parents=True)
    (libraries / "pkgconfig/ocltune.pc").write_text((BUILD / "ocltune.pc").read_text())
    (tmp_path / "prefix/include").symlink_to(ROOT / "include")
    for archive in BUILD.glob("*.a"):
        (libraries / archive.name).symlink_to(archive)
    monkeypatch.setenv("PKG_CONFIG_PATH", str(libraries / "pkgconfig"))
    monkeypatch.setenv("PATH", str(BUILD), prepend=os.pathsep)


def output_of(*command: str) -> str:
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def run_example(page: str) -> str:
    """Runs the blocks above the page's first section, with budgets of two trials.

    A block whose first line is `// NAME` is saved as that file. The Python blocks form one script.
    """
    output, script = "", ""
    opening = (ROOT / "docs" / page).read_text().partition("\n## ")[0]
    for language, text in BLOCK.findall(opening):
        code = re.sub(r"""(--budget |budget=)("\w+"|\w+)""", r"\g<1>2", text)
        if name := re.match(r"// (\w+\.\w+)\n", code):
            Path(name[1]).write_text(code)
        elif language == "sh":
            output += output_of("bash", "-e", "-c", code)
        elif language == "python":
            script += code
    if script:
        Path("example.py").write_text(script)
        output += output_of(sys.executable, "-B", "example.py")
    return output


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("capture.md", r"(The last element is \d+\.).*\1.*\1"),
        ("first-kernel.md", r"Best .* SUM_UNROLL=.*smooth\.html"),
        ("other-tuners.md", r"The sum is right: True"),
        ("deploying.md", r"Match: exact.*The first row begins 0 600\."),
        ("problem-file.md", r"Status +ok"),
        ("python.md", r"\{'GROUP': \d+\}.*\[2\. 2\. 2\. "),
    ],
)
def test_the_opening_example_runs(page: str, expected: str) -> None:
    output = run_example(page)
    assert re.search(expected, output, re.DOTALL), output


def prose_of(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def links_of(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each link that stays within the project."""
    prose = re.sub(r"`[^`]*`", "", prose_of(page))
    targets = re.findall(r'(?:\]\(|src=")([^)"]+)', prose)
    parts = [target.partition("#") for target in targets if "://" not in target]
    return [((page.parent / file) if file else page, anchor) for file, _, anchor in parts]


def anchors_of(page: Path) -> set[str]:
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere() -> None:
    dead = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert dead == []


def test_the_readme_leads_to_every_page() -> None:
    linked = {file for file, _ in links_of(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) <= linked
