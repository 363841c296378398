"""Requests for reinforced columns, and helpers that read their responses."""

from fibrecast.materials.frp.column.operation import COLUMN

ACI, FIB, CNR = "aci-440.2r-17", "fib-14", "cnr-dt-200-r1"
SQUARE = {
    "diameter_mm": None,
    "width_mm": 400,
    "depth_mm": 400,
    "corner_radius_mm": 25,
    "fck_mpa": 28,
}
NO_LOADS = {"dead_load_kn": None, "live_load_kn": None}


def build_column(**changes):
    """Return the example request with `changes`. None removes a field."""
    return {
        name: value for name, value in {**COLUMN.example, **changes}.items() if value is not None
    }


def get_values(entries):
    """Return the values of a response's `steps` or `factors`, by name."""
    return {entry["name"]: entry["value"] for entry in entries}


def list_failed_limits(response):
    return [limit["id"] for limit in response["limits"] if not limit["passed"]]


def list_diagnostic_codes(response, severity):
    return [entry["code"] for entry in response["diagnostics"] if entry["severity"] == severity]
