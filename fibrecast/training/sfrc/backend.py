"""Keras and TensorFlow, imported with reproducible settings. `os.environ` is restored after."""

import os
from unittest.mock import patch

__all__ = ["keras", "ops", "tf"]

# One thread is fastest for a network this small. Without oneDNN, a seed fixes the weights.
_SETTINGS = {
    "KERAS_BACKEND": "tensorflow",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "0",
    "TF_NUM_INTEROP_THREADS": "1",
    "TF_NUM_INTRAOP_THREADS": "1",
}

with patch.dict(os.environ, _SETTINGS):
    import keras
    import tensorflow as tf
    from keras import ops

    # The first operation creates the runtime, which reads the thread counts.
    tf.add(0, 0)
