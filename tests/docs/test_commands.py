"""The commands and code in the docs run as they are written, and their links resolve."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import start_server

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
RUNNABLE = [
    *(ROOT / "docs" / name for name in ("batches.md", "command-line.md", "python.md")),
    *sorted((ROOT / "docs" / "guides").glob("*.md")),
]
ADDRESS = "http://127.0.0.1:8000"


def find_code_blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture(scope="module")
def url():
    with start_server() as server:
        yield server.url


@pytest.fixture
def run(url, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run_block(language, code):
        program = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
        process = subprocess.run(
            [*program, code.replace(ADDRESS, url)],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "no_proxy": "*"},
            capture_output=True,
            text=True,
        )
        assert process.returncode == 0, code + process.stderr
        return process.stdout

    return run_block


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_code_blocks_run(run, page):
    assert find_code_blocks(page)
    for language, code in find_code_blocks(page):
        assert run(language, code) or " -o " in code


def test_readme_requests_give_admissible_predictions(run):
    requests = [code for _, code in find_code_blocks(ROOT / "README.md") if code.startswith("curl")]
    mix, wrap = (json.loads(run("sh", code)) for code in requests)
    (excerpt,) = re.findall(
        r"^```json\n(.*?)^```", (ROOT / "README.md").read_text("utf-8"), re.M | re.S
    )
    for name, expected in json.loads(excerpt).items():
        is_numeric = name.endswith(("_mpa", "_probability"))
        assert mix[name] == (pytest.approx(expected, abs=2e-3) if is_numeric else expected)
    assert 1.2 < wrap["strength_ratio"]["value"] < 1.6
    assert mix["admissible"]
    assert wrap["admissible"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_diagnostic_codes_are_documented():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "fibrecast").rglob("*.py"))
    codes = set(re.findall(r'build_diagnostic\(\s*"(\w+)"', source))
    documented = set(re.findall(r"`(\w+)`", "".join(page.read_text("utf-8") for page in PAGES)))
    assert len(codes) > 50
    assert codes - documented == set()
