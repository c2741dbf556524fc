"""Score a Spark DataFrame with a pandas UDF."""

from collections.abc import Iterator

import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql.functions import pandas_udf

from surnamer import Predictor

COLUMNS = "nationality_1 string, probability_1 float, surname_status string"


def with_countries(spark, people):
    # A Predictor pickles with its model, and a Python worker unpickles a broadcast only once.
    shared = spark.sparkContext.broadcast(Predictor())

    @pandas_udf(COLUMNS)
    def score(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
        for surnames in batches:
            yield shared.value.predict_batch(surnames, k=1).to_pandas()

    return people.withColumn("answer", score("surname")).select(*people.columns, "answer.*")


if __name__ == "__main__":
    spark = SparkSession.builder.master("local[2]").getOrCreate()
    people = spark.createDataFrame([("Müller",), (None,), ("Okafor",)], "surname string")
    with_countries(spark, people).show()
