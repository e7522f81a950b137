import pytest
from support import run

from roomgraph.research.benchmark.samples import WRITERS


def test_the_benchmark_gives_a_row_for_each_measurement():
    pytest.importorskip("torch")
    rows = run("benchmark", "--quick", "--only", "readers", "--only", "batch").stdout.splitlines()[2:]
    assert len(rows) == len(WRITERS) + 1
    assert all("×" in row for row in rows)
