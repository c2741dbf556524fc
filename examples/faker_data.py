"""Write a small labelled CSV from the surname lists in the Faker package (MIT licence).

pip install ".[train]" faker
python examples/faker_data.py surnames.csv
sn-train --data surnames.csv
sn-export --opset 17
sn-predict --model runs/latest/bundle Lindqvist Korhonen
"""

import csv
import sys
from importlib import import_module

LOCALES = (
    "cs_CZ",
    "de_DE",
    "en_GB",
    "es_ES",
    "fi_FI",
    "fr_FR",
    "hu_HU",
    "it_IT",
    "nl_NL",
    "sv_SE",
    "tr_TR",
)
MOST = 400  # names a country


def surnames(locale):
    names = sorted(set(import_module(f"faker.providers.person.{locale}").Provider.last_names))
    return names[:: 1 + len(names) // MOST]


if __name__ == "__main__":
    with open(sys.argv[1], "x", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("surname", "nationality"))
        writer.writerows((name, locale[-2:]) for locale in LOCALES for name in surnames(locale))
