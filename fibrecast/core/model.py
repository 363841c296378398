"""A trained model in memory: its inference function, constants, domain and validated errors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import onnxruntime
from pydantic import BaseModel, TypeAdapter

from fibrecast.core.applicability import Domain
from fibrecast.core.arrays import Floats
from fibrecast.core.variance import VarianceComponents

# From float32 features, one row each, to one row of outputs each.
InferenceFunction = Callable[[Floats], Floats]


class StoredTest(BaseModel):
    """A training series, with what the model predicted when its laboratory was held out."""

    id: str
    group: str
    source: str
    inputs: dict[str, Any]
    measured: dict[str, float]
    held_out: dict[str, float]


STORED_TESTS = TypeAdapter(list[StoredTest])


@dataclass(frozen=True)
class Model:
    """Serving fills this from a stored version; validation fills it from a training fold."""

    inference_function: InferenceFunction
    parameters: Mapping[str, Any]
    domain: Domain
    variance_components: Mapping[str, VarianceComponents]
    tests: Sequence[StoredTest] = ()
    warnings: Sequence[str] = ()
    version: str = "unsaved"


def open_graph(graph: bytes) -> InferenceFunction:
    """Run an ONNX graph of one input and one output on the calling thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    feed, outputs = session.get_inputs()[0].name, [session.get_outputs()[0].name]
    return lambda features: session.run(outputs, {feed: features})[0]
