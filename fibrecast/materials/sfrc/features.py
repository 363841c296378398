"""From mixes to the network's inputs. Training and serving share this."""

from collections.abc import Mapping, Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.core.batch import Requests, to_batch
from fibrecast.core.concrete import INPUT_DECIMALS, compute_mean_strength_mpa
from fibrecast.core.elementwise import (
    Column,
    exp,
    fill_missing,
    log,
    log1p,
    look_up,
    maximum,
    minimum,
    round_to,
    split_columns,
    stack_columns,
    where,
)
from fibrecast.materials.sfrc.requests import HOOKED_END, STEEL_KG_M3_PER_PCT, FibreFields, Mix

ORDINARY_WIRE_MPA = 1200.0


class PhysicalInputs(NamedTuple):
    """A mix with each alternative field converted and each default filled in."""

    fc_mpa: Column
    fibre_length_mm: Column
    aspect_ratio: Column
    fibre_strength_mpa: Column
    hooks: Column
    dosage_kg_m3: Column


PHYSICAL = PhysicalInputs._fields
FC, LENGTH, ASPECT, WIRE, HOOKS, DOSAGE = range(len(PHYSICAL))

# The network's input: the reinforcement index, a laboratory's log offset at each of the four
# stages, and the backbone's features, none of which depends on the dosage.
BACKBONE = ("ln fc", "ln length", "ln aspect ratio", "ln wire", "hooks", "unhooked", "bond hinge")
OFFSETS = slice(1, 5)
WIDTH = OFFSETS.stop + len(BACKBONE)


def compute_default_wire_mpa(hooks: Column) -> Column:
    """Return the strength of the hook family's ordinary wire, whatever its diameter.

    It is about 1,200, 1,550 and 2,300 MPa for 1, 1.5 and 2 hooks (Dramix 3D, 4D and 5D).
    """
    by_hooks_mpa = maximum(500 + 700 * hooks, 1500 * hooks - 700)
    return minimum(maximum(by_hooks_mpa, ORDINARY_WIRE_MPA), 2300.0)


def resolve_shape(fibre: FibreFields) -> str:
    """Return the fibre's shape. Without a whole hook it is straight, not hooked-end."""
    shape: str = fill_missing(fibre.fibre_shape, HOOKED_END)
    if fibre.hooks is None:
        return shape
    return where((shape == HOOKED_END) & (fibre.hooks < 1), "straight", shape)


def resolve_inputs(mix: Mix) -> PhysicalInputs:
    """Return the physical inputs of `mix`, whose fields may hold columns."""
    length_mm, aspect_ratio, dosage = mix.fibre_length_mm, mix.aspect_ratio, mix.dosage_kg_m3
    if mix.fibre_diameter_mm is not None:
        from_diameter = round_to(length_mm / mix.fibre_diameter_mm, INPUT_DECIMALS)
        aspect_ratio = fill_missing(aspect_ratio, from_diameter)
    if mix.volume_fraction_pct is not None:
        from_volume = round_to(STEEL_KG_M3_PER_PCT * mix.volume_fraction_pct, INPUT_DECIMALS)
        dosage = fill_missing(dosage, from_volume)
    is_hooked_end = fill_missing(mix.fibre_shape, HOOKED_END) == HOOKED_END
    hooks = fill_missing(mix.hooks, where(is_hooked_end, 1.0, 0.0))
    return PhysicalInputs(
        compute_mean_strength_mpa(mix.fc_mpa, mix.fck_mpa, mix.fc_cube_mpa),
        length_mm,
        fill_missing(aspect_ratio, nan),
        fill_missing(mix.fibre_strength_mpa, compute_default_wire_mpa(hooks)),
        hooks,
        fill_missing(dosage, nan),
    )


def compute_network_inputs(
    inputs: PhysicalInputs, offsets: Sequence[Column] = (0.0, 0.0, 0.0, 0.0)
) -> tuple[Column, ...]:
    """Return the network's `WIDTH` inputs; by default for an average laboratory."""
    fc_mpa, length_mm, aspect_ratio, wire_mpa, hooks, dosage_kg_m3 = inputs
    reinforcement_index = dosage_kg_m3 * aspect_ratio / STEEL_KG_M3_PER_PCT  # Vf [%] · lf / df.
    # Each is relative to an ordinary mix.
    ln_fc, ln_length, ln_aspect = log(fc_mpa / 45), log(length_mm / 50), log(aspect_ratio / 65)
    ln_wire = log(wire_mpa / ORDINARY_WIRE_MPA)
    # Bond grows with √fc, so the stress in a wire during pull-out grows with √fc · lf/df. Where
    # that nears the wire's strength, more bond adds less. This is a soft hinge on the logarithm of
    # their ratio, 15% above that of an ordinary mix.
    hinge = log1p(exp(8 * (ln_fc / 2 + ln_aspect - ln_wire) - 1.2)) / 4
    backbone = ln_fc, ln_length, ln_aspect, ln_wire, maximum(hooks, 1.0), hooks < 1, hinge
    return reinforcement_index, *offsets, *backbone


def compute_type_effects(effects: Mapping[str, tuple[float, float]], mix: Mix) -> list[Column]:
    """Return the log effects of the concrete type on fR1 and fR3; 0 for an unlisted type."""
    types = fill_missing(mix.concrete_type, "")
    by_stage = [{name: pair[index] for name, pair in effects.items()} for index in range(2)]
    return [look_up(table, types, 0.0) if table else 0.0 for table in by_stage]


def look_up_type_effects[R: Mix](
    effects: Mapping[str, tuple[float, float]], mixes: Requests[R]
) -> Floats:
    """Return `compute_type_effects` as a matrix [mix, fR1 or fR3]."""
    batch = to_batch(mixes)
    return stack_columns(compute_type_effects(effects, batch.columns), batch.row_count)


def build_physical_matrix[R: Mix](mixes: Requests[R]) -> Floats:
    """Return the matrix [mix, `PHYSICAL`]."""
    batch = to_batch(mixes)
    return stack_columns(resolve_inputs(batch.columns), batch.row_count)


def build_network_inputs(physical: Floats) -> Floats:
    """Return `compute_network_inputs` for a matrix [mix, `PHYSICAL`]."""
    columns = compute_network_inputs(PhysicalInputs(*split_columns(physical)))
    return stack_columns(columns, len(physical), np.float32)
