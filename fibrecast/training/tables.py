"""Training tables: the bundled one, a user's, or both."""

from dataclasses import dataclass

import numpy as np

from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.core.validation import Request
from fibrecast.evaluation.tables import LoadedTests, TableSource, load_tests
from fibrecast.storage.manifest import compute_sha256
from fibrecast.training.trainer import Trainer

MAX_SERIES = 5000
BUNDLED_TABLE_NAME = "the bundled table"
BUNDLED_PROVENANCE = (
    "The bundled table holds published measurements. It is model-transcribed: by a language "
    "model, and not checked by a person. Its assignment of studies to laboratories is "
    "model-labelled."
)


@dataclass(frozen=True)
class TrainingTables[R: Request](LoadedTests[R]):
    """`LoadedTests`, with the hash of the tables and one statement of provenance for each."""

    sha256: str
    provenance: list[str]


def load_tables[R: Request](
    trainer: Trainer[R], user_table: TableSource | None = None, *, with_bundled: bool = False
) -> TrainingTables[R]:
    """Read `user_table`, and the bundled table if `with_bundled` or there is no `user_table`."""
    protocol = trainer.protocol
    sources, provenance = [], []
    if with_bundled or user_table is None:
        sources.append(TableSource(BUNDLED_TABLE_NAME, trainer.table.read_bytes()))
        provenance.append(f"{BUNDLED_PROVENANCE} {trainer.table_credit}")
    if user_table is not None:
        sources.append(user_table)
        provenance.append(
            f"{user_table.name} was supplied by the user who trained this version. Its "
            "measurements and citations are used as supplied."
        )
    tests = load_tests(protocol, sources, MAX_SERIES)
    for target in protocol.primary_targets:
        if np.isnan(tests.data.measured[:, protocol.targets.index(target)]).all():
            message = "no row reports it; add the bundled table with --with-shipped"
            raise InputError(build_error_detail(target, message))
    # A data frame has no bytes, so the series that were read stand for it.
    series = repr((tests.data.items, tests.data.measured.tolist(), tests.data.groups.tolist()))
    contents = (s.content if isinstance(s.content, bytes) else series.encode() for s in sources)
    sha256 = compute_sha256(b"".join(contents))
    return TrainingTables(**vars(tests), sha256=sha256, provenance=provenance)
