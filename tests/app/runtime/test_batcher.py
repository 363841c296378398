"""Micro-batching of concurrent predictions."""

import asyncio
import json

from fibrecast.app.runtime.batcher import MAX_BATCH_SIZE, MicroBatcher
from fibrecast.app.runtime.metrics import Metrics


class DividingPredictor:
    """Records its calls, and fails on an item of 0."""

    name = "frp"

    def __init__(self):
        self.calls = []

    def predict_responses(self, items, include, for_orjson):
        self.calls.append(list(items))
        return [{"in_domain": True, "admissible": True, "quotient": 6 // item} for item in items]


def predict_concurrently(items):
    predictor, metrics = DividingPredictor(), Metrics(["frp"], None)
    batcher = MicroBatcher(metrics)

    async def gather_outcomes():
        requests = (batcher.predict_response(predictor, item, frozenset()) for item in items)
        return await asyncio.gather(*requests, return_exceptions=True)

    outcomes = asyncio.run(gather_outcomes())
    metrics.publish_snapshot({}, [])
    return outcomes, predictor.calls, metrics.render_exposition()


def test_concurrent_requests_share_one_call():
    outcomes, calls, _ = predict_concurrently([1, 2, 3])
    assert [json.loads(body)["quotient"] for body in outcomes] == [6, 3, 2]
    assert calls == [[1, 2, 3]]


def test_exception_fails_only_its_own_request():
    outcomes, _, exposition = predict_concurrently([1, 0, 3])
    assert list(map(type, outcomes)) == [bytes, ZeroDivisionError, bytes]
    assert b'fibrecast_predictions_total{model="frp"} 2.0' in exposition


def test_batch_size_is_bounded():
    _, calls, _ = predict_concurrently([1] * (2 * MAX_BATCH_SIZE + 1))
    assert list(map(len, calls)) == [MAX_BATCH_SIZE, MAX_BATCH_SIZE, 1]
