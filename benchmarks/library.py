"""Time of `fibrecast.predict` for one case, over varied cases.

python -m benchmarks.library
"""

from statistics import median
from time import perf_counter

import fibrecast
from benchmarks.cases import generate_cases
from fibrecast.materials.registry import MATERIALS

CASE_COUNT = 2000
ROUND_COUNT = 7


def time_case_us(material, cases):
    start = perf_counter()
    for case in cases:
        fibrecast.predict(material, case)
    return 1e6 * (perf_counter() - start) / len(cases)


def main():
    for material in MATERIALS:
        cases = generate_cases(material, CASE_COUNT)
        times_us = [time_case_us(material, cases) for _ in range(ROUND_COUNT)]
        print(f"{material}: {median(times_us):.0f} µs a case")


if __name__ == "__main__":
    main()
