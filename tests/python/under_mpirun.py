"""Three ranks of test_interpreter.py. Each has its own rows, and one has none."""

import pickle
import tempfile
import unittest

import pandas as pd
from mpi4py import MPI
from support import ROLES, cuts

import wearcast

world = MPI.COMM_WORLD
check = unittest.TestCase()
whole = cuts()
own = whole[slice(*[0, 130, 130, 600][world.rank : world.rank + 2])]
formula = "wear ~ . + roll_mean(force, 5)"
options = {"model": "gbt", "num_trees": 5, **ROLES}

alone = wearcast.train(whole, formula, **options)
model = wearcast.train(own, formula, comm=world, **options)
check.assertEqual(pickle.dumps(model), pickle.dumps(alone))

for where in None, "cut > 20":
    expected = alone.predict(whole, where=where)
    predicted = model.predict(own, where=where, comm=world)
    pd.testing.assert_series_equal(predicted.prediction, expected.prediction[expected.index.isin(own.index)])
check.assertEqual(dict(model.evaluate(own, comm=world)), dict(alone.evaluate(whole)))

with tempfile.NamedTemporaryFile(suffix=".csv") as file:
    whole.to_csv(file.name, index=False)
    predicted = model.predict(world.bcast(file.name), comm=world)
check.assertEqual(
    predicted.prediction.tolist(), [] if world.rank else alone.predict(whole).prediction.tolist()
)

study, expected = wearcast.tune(own, formula, comm=world, **options), wearcast.tune(whole, formula, **options)
check.assertEqual(study.details, expected.details)
check.assertEqual(study.report.page, expected.report.page)
pd.testing.assert_series_equal(study.predictions.prediction, expected.predictions.prediction[own.index])

for wrong, words in (
    (whole.wear, "Series"),
    (whole.drop(columns="force"), "same columns"),
    ("a.csv", "same paths"),
):
    with check.assertRaisesRegex(wearcast.InputError, words):
        wearcast.train(wrong if world.rank == 2 else own, formula, comm=world, **options)

part = world.Split(world.rank % 2)
rows = whole[part.rank * 600 // part.size : (part.rank + 1) * 600 // part.size]
check.assertEqual(pickle.dumps(wearcast.train(rows, formula, comm=part, **options)), pickle.dumps(alone))
print("agreed")
