"""`python -m fibrecast.training.report`: regenerate the model cards of the bundled versions."""

import argparse
from pathlib import Path

from fibrecast.materials.registry import MATERIALS
from fibrecast.storage.store import BUNDLED_STORE, Store
from fibrecast.training.report.cards import render_card_files


def main() -> None:
    """Write each card and its figures, and print their paths."""
    parser = argparse.ArgumentParser(description="Regenerate the model cards and their figures.")
    parser.add_argument("docs", nargs="?", type=Path, default=Path("docs"), help="default: docs")
    parser.add_argument("--material", choices=MATERIALS, help="default: all")
    arguments = parser.parse_args()
    if not arguments.docs.is_dir():
        parser.error(f"{arguments.docs} is not a directory: run this in the source directory")
    for material in [arguments.material] if arguments.material else MATERIALS:
        for name, content in render_card_files(Store(BUNDLED_STORE).load_version(material)).items():
            path = arguments.docs / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
            print(path)


if __name__ == "__main__":
    main()
