"""Both boosters as one ONNX graph, from features to the two bounded corrections."""

import json
from collections import defaultdict
from collections.abc import Sequence
from math import log
from typing import Any

import xgboost
from onnx import TensorProto, helper

from fibrecast.materials.frp.law import FEATURE_SIGNS, MAX_CORRECTION

NO_CHILD = -1


def export_onnx(boosters: Sequence[xgboost.Booster]) -> bytes:
    """Return the graph exp(clip(trees)), with one output column for each booster."""
    trees = helper.make_node(
        "TreeEnsembleRegressor",
        ["features"],
        ["margins"],
        domain="ai.onnx.ml",
        n_targets=len(boosters),
        **_build_ensemble_attributes(boosters),
    )
    limit = log(MAX_CORRECTION)
    graph = helper.make_graph(
        [
            trees,
            helper.make_node("Clip", ["margins", "low", "high"], ["clipped"]),
            helper.make_node("Exp", ["clipped"], ["corrections"]),
        ],
        "frp",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [None, len(FEATURE_SIGNS)])],
        [helper.make_tensor_value_info("corrections", TensorProto.FLOAT, [None, len(boosters)])],
        [
            helper.make_tensor("low", TensorProto.FLOAT, [], [-limit]),
            helper.make_tensor("high", TensorProto.FLOAT, [], [limit]),
        ],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def _build_ensemble_attributes(boosters: Sequence[xgboost.Booster]) -> dict[str, Any]:
    """Return the operator's attributes, read from XGBoost's JSON model format."""
    attributes: dict[str, list[Any]] = defaultdict(list)
    trees = []
    for target, booster in enumerate(boosters):
        learner = json.loads(booster.save_raw("json"))["learner"]
        attributes["base_values"] += map(
            float, json.loads(learner["learner_model_param"]["base_score"])
        )
        trees += [(target, tree) for tree in learner["gradient_booster"]["model"]["trees"]]
    for tree_id, (target, tree) in enumerate(trees):
        reachable = [0]
        for node in reachable:  # Pruned nodes stay in the arrays, so walk down from the root.
            left, right = tree["left_children"][node], tree["right_children"][node]
            value, leaf = float(tree["split_conditions"][node]), left == NO_CHILD
            entry = {
                "nodes_treeids": tree_id,
                "nodes_nodeids": node,
                "nodes_modes": "LEAF" if leaf else "BRANCH_LT",
                "nodes_featureids": 0 if leaf else tree["split_indices"][node],
                "nodes_values": value,
                "nodes_truenodeids": max(left, 0),
                "nodes_falsenodeids": max(right, 0),
            }
            if leaf:
                entry |= {"target_treeids": tree_id, "target_nodeids": node}
                entry |= {"target_ids": target, "target_weights": value}
            else:
                reachable += left, right
            for name, item in entry.items():
                attributes[name].append(item)
    return attributes
