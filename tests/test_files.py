import errno
import stat

import pytest

from dialog_manager.errors import DialogManagerError
from dialog_manager.files import replacing


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "log").touch(mode=0o600)
    with replacing(path) as file:
        file.write(b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", 0o600)


def test_a_full_disk_is_named_and_the_old_file_stays(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(DialogManagerError, match=r"cannot write .*out: No space"), replacing(path):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_fault_of_other_work_is_not_blamed_on_the_file(tmp_path):
    with pytest.raises(FileNotFoundError), replacing(tmp_path / "out"):
        (tmp_path / "missing").read_bytes()


@pytest.mark.parametrize("name", ["a" * 300, "missing/out", "."])
def test_a_place_that_cannot_be_written_is_refused(name, tmp_path):
    with pytest.raises(DialogManagerError, match="cannot write"), replacing(tmp_path / name):
        pass


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    with replacing(path := tmp_path / "out") as slow:
        slow.write(b"slow")
        with replacing(path) as quick:
            quick.write(b"the quick one")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"slow"]
