"""A bare model behind stock FastAPI: precomputed features in, raw outputs out, and nothing else."""

import os
from pathlib import Path

import numpy as np
from fastapi import FastAPI
from pydantic import BaseModel

from fibrecast.core.model import open_graph

MODEL_PATH = Path(os.environ["PEER_MODEL"])

if MODEL_PATH.suffix == ".onnx":
    model = open_graph(MODEL_PATH.read_bytes())
else:
    import xgboost

    model = xgboost.Booster({"nthread": 1}, model_file=MODEL_PATH).inplace_predict

app = FastAPI()


class Row(BaseModel):
    features: list[float]


class Outputs(BaseModel):
    outputs: list[float]


@app.post("/predict")
async def predict_row(row: Row) -> Outputs:
    return Outputs(outputs=model(np.array([row.features], np.float32)).ravel().tolist())
