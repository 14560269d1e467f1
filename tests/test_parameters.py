import json

import pytest

from dialog_manager.errors import ParameterError
from dialog_manager.parameters import ParameterFile


def holding(theta):
    return json.dumps({"format": 1, "policy": {"kind": "softmax", "tables": {"theta": theta}}})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_loads(encoding, tmp_path):
    (path := tmp_path / "p.json").write_text(holding([0.5, 2]), encoding)
    assert ParameterFile.load(path).policy.tables["theta"].tolist() == [0.5, 2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 3, "ensemble": []}', "format 3 is newer"),
        ('{"format": true}', "states no format"),
        (holding([1, 2])[:-9], "truncated"),
        (holding([[1], 2]), "theta: expected a table of numbers"),
        (holding([None]), "theta: holds something that is not a finite number"),
        (holding([-1e200]), "'theta' holds a number beyond"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(text, cause, tmp_path):
    (path := tmp_path / "p.json").write_text(text)
    with pytest.raises(ParameterError, match=rf"p\.json: .*{cause}"):
        ParameterFile.load(path)
