"""Report tables on the physics weight β, coverage by laboratory, and the omitted formulas."""

import numpy as np

from fibrecast.core.document import Cell
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.frp.formulas import UNCONFIRMED_FORMULAS
from fibrecast.evaluation.metrics import is_covered
from fibrecast.materials.frp.law import RATIOS
from fibrecast.materials.frp.requests import WrapRequest
from fibrecast.materials.frp.uncertainty import INPUT_SCENARIOS
from fibrecast.training.frp.model import DEFAULT_HYPERPARAMETERS, InnerValidation
from fibrecast.training.trainer import CrossValidationResult, Tables

BETAS = (0, 0.3, 1, 3, 10, 100)


def run_ablations(data: Dataset[WrapRequest], seed: int, fold_count: int) -> Tables:
    """Return the held-out RMSE against β, and the formulas that could not be compared."""
    validation = InnerValidation(data, fold_count, seed)
    rows: list[dict[str, Cell]] = [{"β": beta} for beta in BETAS]
    for column in np.flatnonzero(np.isfinite(data.measured).any(axis=0)).tolist():
        for row in rows:
            predicted = validation.predict(column, DEFAULT_HYPERPARAMETERS | {"beta": row["β"]})
            rmse = np.sqrt(np.nanmean((predicted - data.measured[:, [column]]) ** 2, axis=0))
            for scenario, error in zip(INPUT_SCENARIOS, rmse.round(4).tolist(), strict=True):
                row[f"{RATIOS[column]}, {scenario}"] = error
    return {
        "Held-out RMSE against the physics weight β, with the other hyperparameters fixed": rows,
        "Formulas of the source paper that are omitted, because no source confirmed them": [
            {"formulas": "; ".join(UNCONFIRMED_FORMULAS)}
        ],
    }


def tabulate_laboratory_coverage(
    data: Dataset[WrapRequest], result: CrossValidationResult
) -> Tables:
    """Return the mean coverage over laboratories, which one large study cannot dominate."""
    rows = []
    for scenario, estimates in result.estimates.items():
        row: dict[str, Cell] = {"from": scenario}
        for ratio, bounds, measured in zip(RATIOS, estimates.T, data.measured.T, strict=True):
            known = np.isfinite(measured)
            covered, groups = is_covered(bounds, measured)[known], data.groups[known]
            row[ratio] = float(np.mean([covered[groups == g].mean() for g in np.unique(groups)]))
        rows.append(row)
    return {"Coverage of the 90% intervals, with each laboratory counted once": rows}
