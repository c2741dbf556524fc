import pytest
from hypothesis import given
from hypothesis import strategies as st

from surnamer_train.world.balancing import NATIVE_SHARE, balanced, by_script, spellers_for
from surnamer_train.world.counts import sampled, total
from surnamer_train.world.scripts import script_of_name, script_shares

TABLE = {
    "CN": {"Wang": 6000.0, "Li": 4000.0, "王": 30.0, "李": 20.0},
    "TW": {"Chen": 1000.0, "陳": 20_000.0, "王": 10_000.0},
    "EG": {"Hassan": 3000.0, "حسن": 4.0},
    "MA": {"Hassan": 500.0, "Benali": 1500.0},
    "ET": {"Tadese": 300.0},
    "GB": {"Smith": 9000.0, "山田": 50.0},
}


def prepared(table):
    return by_script(balanced(table, spellers_for([table])))


def sizes(scripts):
    return {
        (script, country): total(counts)
        for script, countries in scripts.items()
        for country, counts in countries.items()
    }


@pytest.fixture(scope="module")
def scripts():
    return prepared(TABLE)


def test_how_much_of_a_script_the_sources_have_changes_no_countrys_share_of_it(scripts):
    changed = TABLE | {
        "TW": {"Chen": 1000.0, "陳": 2.0, "王": 1.0},
        "EG": {"Hassan": 3000.0, "حسن": 50_000.0},
    }
    assert sizes(prepared(changed)) == pytest.approx(sizes(scripts))


def test_a_script_is_shared_by_the_sizes_of_the_countries_that_write_it(scripts):
    han = {country: total(counts) for country, counts in scripts["Hani"].items()}
    assert han == pytest.approx({"CN": 10_000 * NATIVE_SHARE, "TW": 1000 * NATIVE_SHARE}, rel=0.05)


def test_a_minoritys_script_gets_a_smaller_share_than_everyones():
    table = {"CN": {"Wang": 5000.0, "王": 9.0}, "MY": {"Tan": 5000.0, "陈": 9.0}}
    han = prepared(table)["Hani"]
    assert 0 < total(han["MY"]) < total(han["CN"]) / 4


def test_latin_rows_are_left_as_they_are(scripts):
    assert scripts["Latn"]["MA"] == TABLE["MA"]
    assert scripts["Latn"]["TW"] == {"Chen": 1000}


def test_a_country_without_rows_in_its_script_gets_its_romanised_names(scripts):
    morocco = scripts["Arab"]["MA"]
    # Benali is 75% of its Latin rows, which give 65% of the names. Egypt's حسن is the rest.
    assert morocco["بنلي"] / total(morocco) == pytest.approx(0.75 * 0.65, abs=0.02)
    assert morocco["حسن"] / total(morocco) == pytest.approx(0.25 * 0.65 + 0.35, abs=0.02)


def test_a_script_without_any_rows_gets_enough_to_learn_from(scripts):
    assert scripts["Ethi"] == {"ET": pytest.approx({"ታደሰ": 100})}


def test_a_country_with_many_rows_of_its_own_keeps_mostly_those(scripts):
    taiwan = scripts["Hani"]["TW"]
    assert taiwan["陳"] + taiwan["陈"] == pytest.approx(2 * taiwan["王"], rel=0.05)


def test_cyrillic_rows_teach_romanised_names_without_enlarging_their_country():
    latin = prepared({"RU": {"Popov": 100.0, "Орлов": 200.0}})["Latn"]["RU"]
    assert latin == pytest.approx({"Popov": 50, "Orlov": 50})


@pytest.mark.parametrize(
    ("country", "script"),
    [("LA", "Laoo"), ("IN", "Knda"), ("LK", "Taml"), ("JP", "Hira"), ("KR", "Hang")],
)
def test_cldr_says_who_writes_what(country, script):
    assert 0 < script_shares(country)[script] <= 1
    assert script not in script_shares("IT")


def test_a_name_has_the_script_of_most_of_its_letters():
    names = ("Müller", "ʻAli", "Иванoв", "タナカ", "佐々木")
    assert list(map(script_of_name, names)) == ["Latn", "Latn", "Cyrl", "Hira", "Hani"]


@given(st.lists(st.floats(0.01, 1000), min_size=1, max_size=60), st.integers(1, 30))
def test_a_sample_keeps_the_total_and_each_share_to_within_a_draw(weights, draws):
    counts = {f"name{number}": weight for number, weight in enumerate(weights)}
    sample, step = sampled(counts, draws), sum(weights) / draws
    assert len(sample) <= draws
    assert total(sample) == pytest.approx(sum(weights))
    assert all(abs(sample.get(name, 0) - count) <= step * 1.001 for name, count in counts.items())
