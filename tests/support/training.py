"""Tables of tests for training and evaluation."""

import csv
import io
from importlib.resources import files

from fibrecast.evaluation.tables import TableSource

# Four small laboratories of the bundled FRP table: the fewest that can be validated.
FOUR_LABORATORIES = ("watanabe", "labossiere", "pessiki", "de-lorenzis")
CYLINDER_TEST = {
    "fibre_type": "carbon",
    "diameter_mm": 150,
    "fco_mpa": 30.1,
    "frp_modulus_gpa": 230,
    "frp_thickness_mm": 0.3,
    "coupon_strain": 0.015,
    "fcc_mpa": 55,
    "ecc": 0.015,
}


def read_bundled_rows(material, *groups):
    """Return the rows of a bundled table, or only those of `groups`."""
    text = (files("fibrecast") / "training" / material / "table.csv").read_text("utf-8")
    return [
        row for row in csv.DictReader(io.StringIO(text)) if row["group"] in groups or not groups
    ]


def build_table(rows, name="tests.csv"):
    text = io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(column for row in rows for column in row))
    writer.writeheader()
    writer.writerows(rows)
    return TableSource(name, text.getvalue().encode())


def write_table(path, rows):
    path.write_bytes(build_table(rows).content)
    return path
