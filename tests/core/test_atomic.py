import pytest

from minesweeper_np.core.atomic import replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def fail():
        with replacing(tmp_path / "kept") as file:
            file.write(b"new")
            raise OSError(28, "No space left on device")

    (tmp_path / "kept").write_bytes(b"old")
    with pytest.raises(OSError, match="kept"):
        fail()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_link_keeps_pointing_at_the_new_file(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "file")
    with replacing(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "file").read_bytes() == b"new"
