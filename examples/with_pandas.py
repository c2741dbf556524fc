"""Add the likeliest country to a DataFrame."""

import pandas as pd

from surnamer import Predictor


def with_countries(people):
    answers = Predictor().predict_batch(people["surname"], k=1)
    return people.join(answers.to_pandas())  # the result keeps the column's index


if __name__ == "__main__":
    print(with_countries(pd.DataFrame({"surname": ["Müller", None, "Okafor"]}, index=[7, 3, 5])))
