"""Simulated steel-fibre training tables."""

import numpy as np

from fibrecast.evaluation.dataset import Dataset
from fibrecast.materials.sfrc.requests import MixRequest


def compute_mean_mpa(mix):
    """Return the simulated fR1 and fR3 of conventional concrete, without noise."""
    return 5 * (mix.dosage_kg_m3 * mix.aspect_ratio / 2600) ** 0.75 * (mix.fc_mpa / 45) ** 0.4


def simulate_dataset(seed, *, scc_factors=(1, 1), laboratory_count=8, scc_laboratory_count=8):
    """Return 12 series a laboratory. `scc_factors` multiplies fR1 and fR3 of the SCC series."""
    rng, items, measured, groups = np.random.default_rng(seed), [], [], []
    for laboratory in range(laboratory_count):
        offset = rng.normal(0, 0.12)
        for index in range(12):
            fc_mpa, aspect_ratio, dosage = rng.uniform((25, 45, 20), (55, 80, 80)).tolist()
            is_scc = laboratory < scc_laboratory_count and index % 2 == 1
            fields = {"fc_mpa": fc_mpa, "aspect_ratio": aspect_ratio, "dosage_kg_m3": dosage}
            fields |= {"fibre_length_mm": 50, "concrete_type": "SCC" if is_scc else "CC"}
            items.append(MixRequest.parse(fields))
            mean_mpa = compute_mean_mpa(items[-1])
            errors = offset + rng.normal(0, 0.1) + rng.normal(0, 0.04, 2)
            fr1_mpa, fr3_mpa = mean_mpa * np.exp(errors) * (scc_factors if is_scc else 1)
            measured.append([fr1_mpa, np.nan, fr3_mpa, np.nan])
            groups.append(f"laboratory {laboratory}")
    labels = np.array(groups)
    return Dataset(items, np.array(measured), labels, labels, labels, np.ones(len(items), int))
