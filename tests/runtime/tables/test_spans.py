from hypothesis import example, given
from hypothesis import strategies as st

from surnamer.tables.spans import Spans, join_spans

TEXTS = st.binary(max_size=5)


@given(st.lists(st.tuples(TEXTS, TEXTS)), st.sampled_from([b"", b"\n", b"\r\n"]))
@example([(b"a" * 2**16, b""), (b"", b"b"), (b"c" * 2**16, b"d")], b"\n")
def test_spans_join_as_bytes_do(rows, ending):
    parts = [Spans.of([row[part] for row in rows]) for part in range(2)]
    assert join_spans(parts, ending).tobytes() == b"".join(a + b + ending for a, b in rows)
