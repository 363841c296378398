"""Running a response's OpenSees material in openseespy."""

import pytest

from tests.support.programs import skip_outside_ci


def compute_stresses(material, form, strains):
    """Define `material` from its `tcl` or `openseespy` form; return its stress at each strain."""
    try:
        ops = pytest.importorskip("openseespy.opensees")
    except RuntimeError:
        skip_outside_ci("OpenSees needs the system's BLAS and LAPACK")
    ops.wipe()
    if form == "tcl":
        command, name, tag, *tokens = material[form].split()
        arguments = (token if token[-1].isalpha() else float(token) for token in tokens)
        getattr(ops, command)(name, int(tag), *arguments)
    else:
        exec(material[form], {"ops": ops})
    ops.testUniaxialMaterial(1)
    stresses = []
    for strain in strains:
        ops.setStrain(strain)
        stresses.append(ops.getStress())
    return stresses
