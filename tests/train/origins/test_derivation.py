"""Invented countries, whose people's origins are known."""

from dataclasses import replace
from functools import cache

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import labelled_rows
from surnamer_train.origins.derivation import derive, key_of
from surnamer_train.origins.recipe import Method, Recipe

GROUPS = {"IT": "Italian", "PL": "Polish", "FI": "Finnish", "US": "Polish", "NZ": "Polish"}
RECIPE = Recipe(settled=["US", "NZ"])


@cache
def names_of(country, seed=0):
    return sorted({name for name, label in labelled_rows(400, seed) if label == country})


def world(*extra):
    """Three home countries, and a settled one that is 60% Polish, 30% Italian and 10% Finnish."""
    rows = [(name, home, 10.0) for home in ("IT", "PL", "FI") for name in names_of(home)]
    for home, people in {"PL": 6000, "IT": 3000, "FI": 1000}.items():
        names = names_of(home, seed=1)  # mostly names that no home has
        rows += [(name, "US", people / len(names)) for name in names]
    return pd.DataFrame([*rows, *extra], columns=["surname", "nationality", "count"])


def shares(origins, surname):
    counts = origins.surnames.query("surname == @surname").set_index("origin")["count"]
    return (counts / counts.sum()).to_dict()


def top(origins, surname):
    found = shares(origins, surname)
    return max(found, key=found.get)


@pytest.fixture(scope="module")
def origins():
    return derive(world(), GROUPS, RECIPE)


def test_a_settled_country_gets_the_mix_that_it_was_made_with(origins):
    expected = {"Polish": 0.6, "Italian": 0.3, "Finnish": 0.1}
    assert origins.mixes.loc["US"].to_dict() == pytest.approx(expected, abs=0.01)


def test_a_name_found_only_abroad_is_labelled_by_its_spelling(origins):
    only_abroad = sorted(set(names_of("IT", seed=1)) - set(names_of("IT")))[:30]
    assert {top(origins, name) for name in only_abroad} == {"Italian"}


def test_no_origin_is_ruled_out_and_a_country_without_people_gets_the_worlds_mix(origins):
    assert (origins.mixes > 1e-4).all(axis=None)
    made = {"Polish": 6000, "Italian": 3000, "Finnish": 1000}
    people = pd.Series({GROUPS[home]: 10 * len(names_of(home)) for home in ("IT", "PL", "FI")})
    people += pd.Series(made)
    expected = (people / people.sum()).to_dict()
    assert origins.mixes.loc["NZ"].to_dict() == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("sharpness", "italian"), [(1, 3 / 4), (2, 9 / 10)])
def test_a_name_common_in_two_homes_keeps_both_origins_by_their_counts(sharpness, italian):
    table = world(("Lee", "IT", 600), ("Lee", "FI", 200))
    origins = derive(table, GROUPS, replace(RECIPE, method=Method(sharpness=sharpness)))
    expected = {"Italian": italian, "Finnish": 1 - italian}
    assert shares(origins, "Lee") == pytest.approx(expected, abs=0.02)


def test_bearers_in_a_settled_country_do_not_make_a_name_its_own():
    origins = derive(world(("Gapotucci", "US", 500)), GROUPS, RECIPE)
    assert top(origins, "Gapotucci") == "Italian"


def test_a_family_of_migrants_does_not_make_a_name_native_but_many_bearers_do():
    migrants = [(name, "PL", 1) for name in names_of("IT")[::5]]
    table = world(*migrants, ("Gapotucci", "PL", 4), ("Dabolucci", "PL", 600))
    origins = derive(table, GROUPS, RECIPE)
    assert [top(origins, "Gapotucci"), top(origins, "Dabolucci")] == ["Italian", "Polish"]


def test_one_newcomer_does_not_carry_a_settled_countrys_name_to_a_small_origin():
    table = world(("Hyxwyz", "US", 300), ("Hyxwyz", "FI", 1))
    assert top(derive(table, GROUPS, RECIPE), "Hyxwyz") == "Polish"
    trusting = replace(RECIPE, method=Method(newcomers=0))
    assert top(derive(table, GROUPS, trusting), "Hyxwyz") == "Finnish"


def test_a_settled_countrys_bearers_do_not_count_against_the_home_of_its_own_group():
    table = world(("Gapotucci", "US", 3000), ("Gapotucci", "PL", 8))
    trusting = replace(RECIPE, method=Method(newcomers=0))
    wary = replace(RECIPE, method=Method(newcomers=1))
    assert top(derive(table, GROUPS, trusting), "Gapotucci") == "Polish"
    assert top(derive(table, GROUPS, wary), "Gapotucci") == "Polish"


def test_a_large_country_of_one_origin_keeps_a_share_of_the_others():
    mix = derive(world(("Lee", "FI", 1e7)), GROUPS, RECIPE).mixes.loc["FI"]
    assert [mix["Italian"], mix["Polish"]] == pytest.approx([1e-4, 1e-4], rel=0.01)


def test_a_lender_claims_names_that_are_commoner_in_the_borrowing_country():
    loans = [(name, "FI", 10) for name in names_of("IT")[::2]]
    favourite = names_of("IT")[1]
    table = world(*loans, (favourite, "FI", 40), ("Gapotucci", "FI", 10))
    alone = derive(table, GROUPS, RECIPE)
    lent = derive(table, GROUPS, replace(RECIPE, lenders={"FI": ["Italian"]}))
    for name in (favourite, "Gapotucci"):
        assert (top(alone, name), top(lent, name)) == ("Finnish", "Italian")
    assert {top(lent, name) for name in names_of("FI")[:30]} == {"Finnish"}


def test_a_country_can_be_the_home_of_another_groups_origin():
    table = world(*[(name, "NZ", 10) for name in names_of("FI", 3)], ("Zyx", "NZ", 300))
    table = pd.concat([table, world().query("nationality == 'PL'").assign(nationality="NZ")])
    recipe = Recipe(settled=["US"], homes={"NZ": "Finnish"})
    origins = derive(table, GROUPS, recipe)
    assert [top(origins, "Zyx"), top(origins, names_of("PL")[0])] == ["Finnish", "Polish"]


def test_spellings_of_a_name_share_their_evidence():
    table = world(("De Wýx", "FI", 200), ("Dewyx", "US", 20))
    assert key_of("De Wýx") == key_of("d'ewyx") == "dewyx"
    assert top(derive(table, GROUPS, RECIPE), "Dewyx") == "Finnish"


def test_names_in_another_script_do_not_change_the_labels_of_latin_ones():
    latin = [("Lee", "IT", 300), ("Lee", "FI", 300), ("Lee", "US", 3000)]
    han = [(chr(0x4E00 + number), "FI", 1000) for number in range(50)]
    before, after = (derive(world(*rows), GROUPS, RECIPE) for rows in (latin, latin + han))
    assert shares(after, "Lee") == pytest.approx(shares(before, "Lee"))
    assert shares(after, "一") == {"Finnish": 1.0}


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(
            st.text("ab -é王", min_size=1, max_size=4) | st.just("zyx" * 60),
            st.sampled_from(sorted(GROUPS)),
            st.floats(0.01, 1e7),
        ),
        min_size=1,
        max_size=12,
    )
)
def test_every_bearer_is_kept_and_every_mix_is_whole(rows):
    table = pd.DataFrame(rows, columns=["surname", "nationality", "count"])
    origins = derive(table, GROUPS, replace(RECIPE, lenders={"FI": ["Italian"]}))
    kept, given_ = (t.groupby("surname")["count"].sum() for t in (origins.surnames, table))
    assert kept.to_dict() == pytest.approx(given_.to_dict(), rel=1e-4)
    assert origins.mixes.sum(axis=1).tolist() == pytest.approx([1] * len(GROUPS))
