"""Trains one single-tree peer from a CSV file to a saved model: peers.py NAME TABLE FOLDER."""

import pickle
import sys
from pathlib import Path

import pandas as pd


def scikit_learn(table, folder):
    from sklearn.tree import DecisionTreeClassifier

    frame = pd.read_csv(table)
    outcome = frame.pop(frame.columns[-1])
    model = DecisionTreeClassifier(criterion="entropy").fit(pd.get_dummies(frame), outcome)
    (folder / "model.pkl").write_bytes(pickle.dumps(model))


def ydf_cart(table, folder):
    import ydf

    ydf.verbose(0)
    frame = pd.read_csv(table)
    ydf.CartLearner(label=frame.columns[-1]).train(frame).save(str(folder / "ydf"))


if __name__ == "__main__":
    {"scikit-learn": scikit_learn, "ydf": ydf_cart}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
