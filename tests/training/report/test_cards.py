"""The model cards in docs/ match the bundled versions."""

import re
import sys
from pathlib import Path

import pytest

from fibrecast.materials.registry import MATERIALS
from fibrecast.training.report.__main__ import main

DOCS = Path(__file__).parents[3] / "docs"


def test_committed_cards_equal_generated_cards(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["report", str(tmp_path)])
    main()
    for name in MATERIALS:
        card = f"{name}-model-card.md"
        text = (tmp_path / card).read_text("utf-8")
        assert (DOCS / card).read_text("utf-8") == text, "run python -m fibrecast.training.report"
        figure_paths = re.findall(r"\((figures/.+\.png)\)", text)
        assert len(figure_paths) >= 3
        for path in figure_paths:
            assert (tmp_path / path).read_bytes().startswith(b"\x89PNG")
            assert (DOCS / path).is_file()


def test_missing_directory_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["report"])
    with pytest.raises(SystemExit):
        main()
    assert "docs is not a directory" in capsys.readouterr().err
