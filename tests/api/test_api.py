import numpy as np
import pandas as pd
import polars as pl
import pytest

import fibrecast
from fibrecast.materials.frp.design import DESIGN
from fibrecast.materials.sfrc.dosage import DOSAGE
from fibrecast.storage.store import BUNDLED_STORE
from tests.support.tables import MIX, predict_case

COLUMNS = {name: [value, value, value] for name, value in MIX.items()} | {
    "fc_mpa": [45.5, 4000.0, 45.5],
    "hooks": [None, 1.0, 2.0],
    "fr3_mpa": [1.0, 2.0, 3.0],
}


@pytest.fixture(autouse=True)
def use_bundled_store(monkeypatch):
    monkeypatch.setenv("FIBRECAST_STORE", str(BUNDLED_STORE))


def test_request_accepts_numpy_numbers():
    assert fibrecast.predict("sfrc", MIX | {"aspect_ratio": np.int64(80)}) == predict_case()


def test_include_adds_optional_section():
    assert len(fibrecast.predict("sfrc", MIX, include=["nearest_tests"])["nearest_tests"]) == 5


@pytest.mark.parametrize(
    ("material", "inputs", "options", "message"),
    [
        ("steel", MIX, {}, "is not one of sfrc, frp"),
        ("sfrc", MIX | {"hook": 2}, {}, "did you mean hooks"),
        ("sfrc", MIX | {"fc_mpa": np.nan}, {}, "fc_mpa"),
        ("sfrc", MIX, {"include": ["curve"]}, "'curve' is not an optional section"),
        ("sfrc", MIX, {"version": "20200101-000000-00000000"}, "no sfrc version"),
        ("sfrc", MIX, {"store": "nowhere"}, "no current sfrc version"),
    ],
)
def test_errors_share_base_class(material, inputs, options, message):
    with pytest.raises(fibrecast.FibrecastError, match=message):
        fibrecast.predict(material, inputs, **options)


def test_pandas_frame_is_copied_with_its_index():
    frame = pd.DataFrame(COLUMNS, index=["b", "a", "b"]).convert_dtypes()
    result = fibrecast.predict("sfrc", frame)
    pd.testing.assert_frame_equal(result[list(COLUMNS)], frame)
    assert list(frame) == list(COLUMNS)
    assert result["fr3_mpa_predicted"].iloc[0] == predict_case()["fr3_mpa"]["value"]
    assert result["error"].notna().tolist() == result["fr1_mpa"].isna().tolist() == [0, 1, 0]


def test_polars_frame_gains_result_columns():
    result = fibrecast.predict("sfrc", pl.DataFrame(COLUMNS))
    assert result["fr1_mpa"][0] == predict_case()["fr1_mpa"]["value"]
    assert result["admissible"].to_list() == [True, None, True]
    assert "psi" in result["error"][1]


def test_operations_return_results():
    beams = fibrecast.read_beams("examples/beams.csv")["beams"]
    assert fibrecast.characterise({"beams": beams})["fr1k_mpa"] == pytest.approx(3.83, abs=0.01)
    assert len(fibrecast.dosage(DOSAGE.example)["options"]) == 3
    assert fibrecast.design(DESIGN.example)["options"][0]["at_confidence"]["fcc_mpa"] >= 40
