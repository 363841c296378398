"""Seeded inputs. Some predictions are outside the domain, and some have defaults to assume."""

import csv
import io
import json
import random
from datetime import date, timedelta

from fibrecast.materials.frp.column.operation import COLUMN

# Each fibre type's range of modulus, in GPa.
MODULI_GPA = {"carbon": (210, 250), "glass": (70, 85), "aramid": (100, 125)}


def draw_mix(generator):
    mix = {
        "fc_mpa": round(generator.uniform(25, 80), 1),
        "fibre_length_mm": generator.choice([30, 35, 50, 60]),
        "aspect_ratio": generator.randint(45, 80),
        "dosage_kg_m3": round(generator.uniform(15, 80), 1),
        "hooks": generator.choice([1, 1, 1.5, 2]),
    }
    if generator.random() < 0.8:
        mix["fibre_strength_mpa"] = generator.choice([1100, 1225, 1600, 2300])
    return mix


def draw_wrap(generator):
    fibre_type = generator.choice([*MODULI_GPA])
    wrap = {
        "diameter_mm": generator.choice([100, 150, 200, 300]),
        "fco_mpa": round(generator.uniform(20, 60), 1),
        "fibre_type": fibre_type,
        "frp_modulus_gpa": generator.randint(*MODULI_GPA[fibre_type]),
        "frp_thickness_mm": round(generator.uniform(0.15, 0.6), 3),
        "coupon_strain": round(generator.uniform(0.012, 0.019), 4),
    }
    if generator.random() < 0.2:
        wrap["strip_width_mm"] = generator.randint(25, 60)
        wrap["clear_spacing_mm"] = generator.randint(20, 60)
    return wrap


def generate_cases(material, count):
    generator, draw_case = random.Random(0), {"sfrc": draw_mix, "frp": draw_wrap}[material]
    return [draw_case(generator) for _ in range(count)]


def generate_plant_log(beam_count, mix_count):
    """Return beams in series of six, with the mixes in rotation over ten years."""
    generator, mixes, beams = random.Random(0), generate_cases("sfrc", mix_count), []
    for index in range(beam_count):
        mix_index, day = index // 6 % mix_count, index // 6 * 6 * 3650 // beam_count
        mix = mixes[mix_index]
        fr1_mpa = (1.5 + 0.07 * mix["dosage_kg_m3"]) * generator.lognormvariate(0, 0.15)
        fr3_mpa = fr1_mpa * generator.lognormvariate(0, 0.1)
        beams.append(
            {"date": str(date(2016, 1, 1) + timedelta(day)), "mix": f"M{mix_index}", **mix}
            | {"fr1_mpa": round(fr1_mpa, 2), "fr3_mpa": round(fr3_mpa, 2)}
        )
    return beams


def generate_schedule(column_count):
    generator = random.Random(0)
    return [
        dict(COLUMN.example)
        | {"fck_mpa": generator.randint(20, 30), "live_load_kn": generator.randint(400, 900)}
        for _ in range(column_count)
    ]


def encode_json(document):
    return json.dumps(document).encode()


def encode_csv(rows):
    output = io.StringIO()
    writer = csv.DictWriter(output, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows(rows)
    return output.getvalue().encode()
