"""The HardPINN of the source paper, rebuilt from its description as a baseline.

Three of its backbone's inputs depend on the dosage, so it is not monotone. The paper gives neither
the layer widths nor the initial weights; these widths match its count of about 7,500 parameters.
"""

from collections.abc import Sequence

import numpy as np

from fibrecast.core.arrays import Floats
from fibrecast.evaluation.dataset import Dataset
from fibrecast.evaluation.protocol import PredictFunction
from fibrecast.materials.sfrc.requests import MixRequest
from fibrecast.training.sfrc.augmentation import interpolate_examples, resample_examples
from fibrecast.training.sfrc.backend import keras, ops, tf
from fibrecast.training.sfrc.baselines import fit_paper_preprocessing
from fibrecast.training.sfrc.examples import Examples
from fibrecast.training.sfrc.network import REFERENCE_FR1_MPA, BetaTanh, NonNegDense

ROWS_PER_SERIES = 860 / 235
VALIDATION_FRACTION = 0.15
BATCH_SIZE = 32
LEARNING_RATE = 1e-3
# Epochs without a lower validation loss, after which the rate halves or training stops.
PLATEAU_EPOCHS, EARLY_STOPPING_EPOCHS = 15, 50


def fit_published(
    data: Dataset[MixRequest], seed: int, epochs: int = 600
) -> PredictFunction[MixRequest]:
    """Resample and interpolate the fold, and train with the paper's schedule."""
    keras.utils.set_random_seed(seed)
    rng = np.random.default_rng(seed)
    preprocess = fit_paper_preprocessing(data.items)
    inputs = preprocess(data.items).astype(np.float32)
    validation = rng.permutation(len(data)) < VALIDATION_FRACTION * len(data)
    real = Examples.from_series(
        inputs[~validation], data.measured[~validation], data.groups[~validation]
    )
    rows = interpolate_examples(resample_examples(real, rng), rng)
    row_count = int(ROWS_PER_SERIES * len(real.groups)) // BATCH_SIZE * BATCH_SIZE + BATCH_SIZE
    sample = rng.choice(len(rows.groups), row_count, p=rows.weights / rows.weights.sum())

    model = _build_network(inputs.shape[1])
    training_set = rows.inputs[sample], rows.measured[sample]
    _train_network(
        model, training_set, (inputs[validation], data.measured[validation]), epochs, rng
    )

    def predict_stages(items: Sequence[MixRequest]) -> Floats:
        return model(preprocess(items).astype(np.float32)).numpy()

    return predict_stages


def _train_network(
    model: keras.Model,
    training_set: tuple[Floats, Floats],
    validation_set: tuple[Floats, Floats],
    epochs: int,
    rng: np.random.Generator,
) -> None:
    """Run the paper's schedule. A compiled epoch is much faster than `keras.Model.fit`."""
    optimizer = keras.optimizers.Adam(LEARNING_RATE)
    optimizer.build(model.trainable_variables)
    inputs, measured, validation_inputs, validation_measured = (
        tf.constant(array, tf.float32) for array in (*training_set, *validation_set)
    )

    def run_batch(index: tf.Tensor, batches: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        with tf.GradientTape() as tape:
            predicted = model(tf.gather(inputs, batches[index]), training=True)
            loss = _compute_masked_mse(tf.gather(measured, batches[index]), predicted)
        optimizer.apply(tape.gradient(loss, model.trainable_variables))
        return index + 1, batches

    def compute_epoch(batches: tf.Tensor) -> tf.Tensor:
        tf.while_loop(lambda index, _: index < batches.shape[0], run_batch, (0, batches))
        return _compute_masked_mse(validation_measured, model(validation_inputs))

    run_epoch = tf.function(compute_epoch, jit_compile=True, autograph=False)
    best_loss, best_weights, stale_epochs = np.inf, model.get_weights(), 0
    for _ in range(epochs):
        loss = float(run_epoch(rng.permutation(len(training_set[0])).reshape(-1, BATCH_SIZE)))
        if loss < best_loss:
            best_loss, best_weights, stale_epochs = loss, model.get_weights(), 0
        elif (stale_epochs := stale_epochs + 1) == EARLY_STOPPING_EPOCHS:
            break
        elif stale_epochs % PLATEAU_EPOCHS == 0:
            optimizer.learning_rate = optimizer.learning_rate / 2
    model.set_weights(best_weights)


def _build_network(width: int) -> keras.Model:
    inputs = keras.Input((width,))
    index, shared = inputs[:, :1], inputs[:, 1:]
    for units in (64, 64, 32):
        shared = keras.layers.Dense(units, "relu")(shared)
        shared = keras.layers.Dropout(0.1)(keras.layers.BatchNormalization()(shared))
    # The initial curve is flat at 5 MPa. With random weights, fR1's softplus saturates at 0.
    initializer = keras.initializers.Constant([REFERENCE_FR1_MPA, 0, 0, 0])
    head = keras.layers.Dense(4, kernel_initializer="zeros", bias_initializer=initializer)
    z = ops.split(head(shared) + NonNegDense(4)(index), 4, axis=1)
    stages = [ops.softplus(z[0])]
    for later in z[1:]:
        stages.append(ops.relu(stages[-1] + BetaTanh(unit_slope=False)(later)))
    return keras.Model(inputs, ops.concatenate(stages, axis=1))


def _compute_masked_mse(measured: tf.Tensor, predicted: tf.Tensor) -> tf.Tensor:
    known = ops.isfinite(measured)
    error = ops.where(known, predicted - ops.nan_to_num(measured), 0.0)
    return ops.sum(error**2) / ops.sum(ops.cast(known, "float32"))
