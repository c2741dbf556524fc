import numpy as np

from surnamer.names.statuses import Status
from surnamer_train.alphabet import fit_vectorizer


def test_every_letter_of_a_script_in_the_data_is_read_and_no_other_script():
    vectorizer = fit_vectorizer(["Rossi", "ታደሰ"], np.array([50.0, 50.0]), 24, keep_case=False)
    spelling, status = vectorizer.spell("በቀለ")  # it shares no letter with the data
    assert (len(spelling), status) == (3, Status.OK)
    assert vectorizer.spell("ວົງສາ") == ("", Status.UNKNOWN_SCRIPT)
