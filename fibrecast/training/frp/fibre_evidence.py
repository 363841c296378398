"""What is known about each fibre type: its published scatter, and the laboratories that test it."""

from math import log1p, sqrt
from typing import NamedTuple

from fibrecast.evaluation.dataset import Dataset
from fibrecast.materials.frp.fibres import EFFICIENCY
from fibrecast.materials.frp.requests import WrapRequest
from fibrecast.materials.frp.uncertainty import UNTESTED_FIBRE_INFLATION

# With one laboratory, a fibre's effect cannot be separated from that laboratory's offset.
MIN_FIBRE_LABORATORIES = 2


class EfficiencyScatter(NamedTuple):
    """The SD of the strain efficiency over `test_count` tests."""

    sd: float
    test_count: int


# Lam & Teng (2003), Table 2. Apart from carbon, each has 7 to 9 tests; the lower count is used.
PUBLISHED_SCATTER = {
    "carbon": EfficiencyScatter(0.153, 52),
    "hm-carbon": EfficiencyScatter(0.168, 7),
    "aramid": EfficiencyScatter(0.095, 7),
    "glass": EfficiencyScatter(0.364, 7),
}
# Most tests are of this fibre, so the calibrated variance already includes its scatter.
REFERENCE_FIBRE = "carbon"


def compute_efficiency_log_sd() -> dict[str, float]:
    """Return each fibre's SD of ln(strain efficiency), beyond what validation measures.

    Its variance is the lognormal variance in excess of `REFERENCE_FIBRE`'s, plus the sampling
    variance of the published mean, which was fitted to the bundled tests and so is never held out.
    A fibre with no published scatter takes the largest SD, inflated as an untested fibre.
    """
    variances = {
        fibre: log1p((scatter.sd / EFFICIENCY[fibre]) ** 2)
        for fibre, scatter in PUBLISHED_SCATTER.items()
    }
    log_sd = {
        fibre: sqrt(
            max(variance - variances[REFERENCE_FIBRE], 0)
            + variance / PUBLISHED_SCATTER[fibre].test_count
        )
        for fibre, variance in variances.items()
    }
    fallback = UNTESTED_FIBRE_INFLATION * max(log_sd.values())
    return {fibre: round(log_sd.get(fibre, fallback), 4) for fibre in EFFICIENCY}


def find_supported_fibres(data: Dataset[WrapRequest]) -> list[str]:
    """Return the fibre types that enough laboratories tested; if none has, all that were tested."""
    laboratories: dict[str, set[str]] = {}
    for item, group in zip(data.items, data.groups, strict=True):
        laboratories.setdefault(item.fibre_type, set()).add(group)
    supported = [f for f, groups in laboratories.items() if len(groups) >= MIN_FIBRE_LABORATORIES]
    return sorted(supported or laboratories)
