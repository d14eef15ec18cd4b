"""Does one job that speed.py times: peers.py JOB TABLE FOLDER. Models are kept in the folder."""

import json
import sys
import time

import pandas as pd


def _ydf():
    import ydf

    ydf.verbose(0)
    return ydf


def ydf_train(frame, folder):
    _ydf().CartLearner(label=frame.columns[-1]).train(frame).save(f"{folder}/ydf")


def ydf_classify(frame, folder):
    frame["conclusion"] = _ydf().load_model(f"{folder}/ydf").predict_class(frame)
    frame.to_csv(f"{folder}/ydf.csv", index=False)


def ydf_evaluate(frame, folder):
    print(_ydf().load_model(f"{folder}/ydf").evaluate(frame).accuracy)


def xgboost_train(table, folder):
    """One tree for all the outcomes. It takes no categories, so each word becomes its code."""
    import xgboost
    from pyarrow import csv

    options = csv.ConvertOptions(auto_dict_encode=True, strings_can_be_null=True)
    frame = csv.read_csv(table, convert_options=options).to_pandas()
    for name in frame.select_dtypes(exclude="number"):
        codes = frame[name].astype("category").cat.codes
        frame[name] = codes.where(codes >= 0) if frame[name].hasnans else codes
    outcomes = frame.pop(frame.columns[-1])
    one_tree = {"multi_strategy": "multi_output_tree", "objective": "multi:softprob", "eta": 1}
    pruning = {"max_depth": 20, "gamma": 10, "min_child_weight": 3}
    settings = one_tree | pruning | {"num_class": int(outcomes.max()) + 1}
    xgboost.train(settings, xgboost.QuantileDMatrix(frame, outcomes), 1).save_model(
        f"{folder}/x.ubj"
    )


def scikit_learn(frame, folder):
    """Its tree needs an encoder for words, and the ordinal one is the faster."""
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder
    from sklearn.tree import DecisionTreeClassifier

    words = (OrdinalEncoder(), make_column_selector(dtype_exclude="number"))
    encoder = make_column_transformer(words, remainder="passthrough")
    _time_calls(make_pipeline(encoder, DecisionTreeClassifier(criterion="entropy")), frame)


def estimator(frame, folder):
    from knowledge.estimator import TreeClassifier

    _time_calls(TreeClassifier(), frame)


def _time_calls(model, frame):
    """Print the seconds that `fit` takes, and the least of three for `predict_proba`."""

    def seconds(call, *arguments):
        started = time.perf_counter()
        call(*arguments)
        return time.perf_counter() - started

    outcomes = frame.pop(frame.columns[-1])
    fit = seconds(model.fit, frame, outcomes)
    predict = min(seconds(model.predict_proba, frame) for _ in range(3))
    print(json.dumps({"fit": fit, "predict_proba": predict}))


JOBS = {
    job.__name__: job for job in (ydf_train, ydf_classify, ydf_evaluate, scikit_learn, estimator)
}

if __name__ == "__main__":
    name, table, scratch = sys.argv[1:]
    if name == "xgboost_train":  # It reads the file in its own, faster way.
        xgboost_train(table, scratch)
    else:
        JOBS[name](pd.read_csv(table), scratch)
