"""Add the likeliest country to a DataFrame."""

import pandas as pd

from surnamer import Predictor


def with_countries(people):
    answers = Predictor().predict_batch(people["surname"], k=1, given=people.get("given"))
    # By position: a join on the index would mix up people who share an index value.
    return people.assign(**{name: column.array for name, column in answers.to_pandas().items()})


if __name__ == "__main__":
    print(with_countries(pd.DataFrame({"surname": ["Müller", None, "Okafor"]}, index=[7, 3, 5])))
