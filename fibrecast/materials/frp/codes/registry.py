"""The design codes, by identifier, in the order in which responses list them."""

from collections.abc import Mapping

from fibrecast.materials.frp.codes.aci440 import Aci440
from fibrecast.materials.frp.codes.base import Code
from fibrecast.materials.frp.codes.cnr200 import Cnr200
from fibrecast.materials.frp.codes.fib14 import Fib14

CODES: Mapping[str, Code] = {code.identifier: code for code in (Aci440(), Fib14(), Cnr200())}
