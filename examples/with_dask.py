"""Score a Dask DataFrame on a cluster."""

import dask.dataframe as dd
import pandas as pd
from distributed import Client, WorkerPlugin, get_worker

from surnamer import Predictor


class Model(WorkerPlugin):
    """Loads the model once in each worker, also in those that join later."""

    name = "surnamer"

    def setup(self, worker):
        self.predictor = Predictor()


def score(surnames):
    predictor = get_worker().plugins[Model.name].predictor
    return predictor.predict_batch(surnames, k=1).to_pandas()


def countries(client, surnames):
    client.register_plugin(Model())
    columns = Predictor().predict_batch([], k=1).to_pandas()
    return surnames.map_partitions(score, meta=columns)


if __name__ == "__main__":
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        surnames = dd.from_pandas(pd.Series(["Müller", None, "Okafor", "Rossi"]), npartitions=2)
        print(countries(client, surnames).compute())
