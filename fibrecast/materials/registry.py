"""The one table of materials."""

from fibrecast.core.errors import InputError, build_error_detail
from fibrecast.core.material import Material
from fibrecast.materials.frp import FRP
from fibrecast.materials.sfrc import SFRC

MATERIALS = {material.name: material for material in (SFRC, FRP)}


def get_material(name: str) -> Material:
    """Return the material called `name`; raise `InputError` if there is none."""
    if not isinstance(name, str) or name not in MATERIALS:
        message = f"{str(name)[:40]!r} is not one of {', '.join(MATERIALS)}"
        raise InputError(build_error_detail("material", message))
    return MATERIALS[name]
