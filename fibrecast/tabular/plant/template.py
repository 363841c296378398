"""A trial plan as a log to fill in."""

from fibrecast.materials.sfrc.dosage import DosageRequest, DosageResponse
from fibrecast.materials.sfrc.requests import DEFAULT_BEAM_COUNT, STAGES, Concrete, Fibre
from fibrecast.materials.sfrc.targets import TargetStrengths

type Row = list[str | float]


def build_trial_rows(request: DosageRequest, response: DosageResponse) -> list[Row]:
    """Return a header, and a row for each beam of each trial mix, without dates and strengths."""
    offers = request.list_offers()
    shared = request.select_fields(TargetStrengths) | request.select_fields(Concrete)
    names = [option["name"] for option in response["options"]]
    beams = []
    for option in response["options"]:
        index, name = option["fibre_index"], option["name"]
        prefix = f"{index + 1}. " if names.count(name) > 1 else ""
        for trial in option["trial_mixes"]:
            dosage_kg_m3 = trial["dosage_kg_m3"]
            mix = {"mix": f"{prefix}{name} at {dosage_kg_m3:g}"} | shared
            mix |= offers[index].select_fields(Fibre) | {"dosage_kg_m3": dosage_kg_m3}
            beams += [mix] * DEFAULT_BEAM_COUNT
    fields = ["mix", *shared, *Fibre.model_fields, "dosage_kg_m3"]
    used = [name for name in fields if name == "mix" or any(row[name] is not None for row in beams)]
    header = ["date", *used, *STAGES]
    return [
        list(header),
        *(["" if row.get(name) is None else row[name] for name in header] for row in beams),
    ]
