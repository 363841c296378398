import copy
import errno
import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from fibrecast.core.errors import StoreError, UnknownVersionError
from fibrecast.storage import store as module
from fibrecast.storage.loader import open_predictor
from fibrecast.storage.manifest import FORMAT_VERSION, GRAPH, MANIFEST
from fibrecast.storage.store import BUNDLED_STORE, POINTER, Store
from tests.support.stores import build_variant, create_store

# Adds and promotes a version, and dies without cleaning up at its nth write to the disk.
WRITER = """
import itertools, os, sys
from fibrecast.storage.store import Store
from tests.support.stores import build_variant
directory, number, fatal = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
writes = itertools.count(1)
os.fsync = lambda _: next(writes) == fatal and os._exit(9)
store, version = Store(directory), build_variant("frp", number)
store.add_version(version)
store.promote("frp", version.id)
"""
FILE_WRITE_COUNT = len(build_variant("frp").files) + 1
# The directories are synced before and after the version's rename.
SYNC_COUNT = FILE_WRITE_COUNT + 2


def write_in_subprocess(store, number, fatal=0):
    command = [sys.executable, "-c", WRITER, store.directory, str(number), str(fatal)]
    return subprocess.run(command, check=False).returncode


def accept_version(_):
    pass


def assert_valid(store):
    assert store.get_current_version("frp") in store.list_versions("frp")
    for version in store.list_versions("frp"):
        assert store.load_version("frp", version).id == version


@pytest.fixture
def store(tmp_path):
    return create_store(tmp_path / "store", ["frp"])


def test_add_promote_and_roll_back(store):
    first, new = store.get_current_version("frp"), build_variant("frp")
    store.add_version(new)
    assert (store.list_versions("frp"), store.get_current_version("frp")) == (
        [first, new.id],
        first,
    )
    store.promote("frp", new.id)
    store.promote("frp", new.id)
    assert store.load_version("frp") == new
    assert store.roll_back("frp", accept_version) == store.get_current_version("frp") == first
    with pytest.raises(StoreError, match="no earlier version"):
        store.roll_back("frp", accept_version)


def test_named_store_excludes_bundled_versions(tmp_path, monkeypatch):
    monkeypatch.setenv("FIBRECAST_STORE", str(tmp_path / "named"))
    for store in Store(), Store(tmp_path):
        assert store.list_versions("frp") == []
        with pytest.raises(StoreError, match="no current frp version"):
            store.load_version("frp")


def test_user_store_overlays_bundled_store(tmp_path_factory):
    store, new = Store(), build_variant("frp")
    assert store.directory.is_relative_to(tmp_path_factory.getbasetemp())
    bundled = store.get_current_version("frp")
    store.add_version(new)
    assert store.get_current_version("frp") == bundled
    store.promote("frp", new.id)
    assert store.get_current_version("sfrc") == Store(BUNDLED_STORE).get_current_version("sfrc")
    assert Store(store.directory).roll_back("frp", accept_version) == bundled


def test_bundled_store_is_read_only():
    with pytest.raises(StoreError, match="read-only"):
        Store(BUNDLED_STORE).add_version(build_variant("frp"))


@pytest.mark.parametrize("name", ["", "..", "../frp", "\0", "20000101-000000-00000000", POINTER])
def test_invalid_version_name_is_unknown(store, name):
    with pytest.raises(UnknownVersionError):
        store.load_version("frp", name)


@pytest.mark.parametrize(
    ("file", "corrupt", "message"),
    [
        (GRAPH, lambda data: data[:-1] + bytes([data[-1] ^ 1]), "model.onnx is corrupt"),
        (GRAPH, lambda data: data[: len(data) // 2], "model.onnx is corrupt"),
        (GRAPH, None, "model.onnx cannot be read"),
        (MANIFEST, None, "manifest.json cannot be read"),
        (MANIFEST, lambda data: data[:100], "manifest.json is corrupt"),
        (MANIFEST, lambda data: b"\xff" + data, "manifest.json is corrupt"),
        (MANIFEST, lambda data: data.replace(b'"seed": ', b'"seed": -'), "does not match the hash"),
        (MANIFEST, lambda _: b'{"format_version": %d}' % (FORMAT_VERSION + 1), "upgrade fibrecast"),
    ],
)
def test_corrupt_version_is_rejected(store, file, corrupt, message):
    before, new = store.get_current_version("frp"), build_variant("frp")
    store.add_version(new)
    path = store.get_version_path("frp", new.id) / file
    path.write_bytes(corrupt(path.read_bytes())) if corrupt else path.unlink()
    with pytest.raises(StoreError, match=message):
        store.promote("frp", new.id)
    assert store.get_current_version("frp") == before


def test_version_of_other_material_is_rejected(store):
    store.add_version(new := build_variant("sfrc"))
    store.get_version_path("sfrc", new.id).rename(store.directory / "frp" / new.id)
    with pytest.raises(StoreError, match="holds a model named sfrc"):
        store.load_version("frp", new.id)


def test_rollback_to_corrupt_version_changes_nothing(store):
    first, new = store.get_current_version("frp"), build_variant("frp")
    store.add_version(new)
    store.promote("frp", new.id)
    (store.get_version_path("frp", first) / GRAPH).unlink()
    with pytest.raises(StoreError, match="cannot be read"):
        store.roll_back("frp", accept_version)
    assert store.get_current_version("frp") == new.id


def test_corrupt_current_version_can_be_replaced():
    store, new = Store(), build_variant("frp")
    store.copy_bundled_versions("frp")
    store.add_version(new)
    (store.get_version_path("frp", store.get_current_version("frp")) / GRAPH).unlink()
    store.promote("frp", new.id)
    assert store.load_version("frp") == new


def test_pointer_with_byte_order_mark_is_read(store):
    version = store.get_current_version("frp")
    (store.directory / "frp" / POINTER).write_text(f"{version}\r\n\r\n", "utf-8-sig")
    assert store.get_current_version("frp") == version


@pytest.mark.parametrize("fatal", [1, SYNC_COUNT - 2, SYNC_COUNT])
def test_killed_writer_leaves_store_valid_and_unlocked(store, fatal):
    before = store.get_current_version("frp")
    assert write_in_subprocess(store, 1, fatal) == 9
    assert store.get_current_version("frp") == before
    assert_valid(store)
    store.add_version(new := build_variant("frp"))
    store.promote("frp", new.id)
    assert store.load_version("frp") == new


@pytest.mark.parametrize("successful_writes", range(FILE_WRITE_COUNT))
def test_full_disk_leaves_store_valid(store, monkeypatch, successful_writes):
    before, new, write = (
        store.get_current_version("frp"),
        build_variant("frp"),
        module._write_durably,
    )
    writes = iter(range(successful_writes))

    def write_until_full(path, data):
        if next(writes, None) is None:
            write(path, data[: len(data) // 2])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(path, data)

    def publish():
        store.add_version(new)
        store.promote("frp", new.id)

    monkeypatch.setattr(module, "_write_durably", write_until_full)
    with pytest.raises(StoreError, match="No space left"):
        publish()
    assert store.get_current_version("frp") == before
    assert_valid(store)
    assert not (store.directory / "frp" / ".staging").exists()


def test_concurrent_writes_are_atomic(store):
    with ThreadPoolExecutor(3) as pool:
        writers = [pool.submit(write_in_subprocess, store, number) for number in (1, 2, 3)]
        while not all(writer.done() for writer in writers):
            assert_valid(store)
    assert [writer.result() for writer in writers] == [0, 0, 0]
    assert sorted(store.read_history("frp")) == store.list_versions("frp")
    assert len(store.list_versions("frp")) == 4


def test_store_path_that_is_file_is_rejected(tmp_path):
    (file := tmp_path / "file").touch()
    with pytest.raises(StoreError, match="cannot write to"):
        Store(file).add_version(build_variant("frp"))
    with pytest.raises(StoreError):
        Store(file).load_version("frp")


def test_rollback_skips_deleted_versions(store):
    first, second, third = (
        store.get_current_version("frp"),
        build_variant("frp", 1),
        build_variant("frp", 2),
    )
    for version in second, third:
        store.add_version(version)
        store.promote("frp", version.id)
    shutil.rmtree(store.get_version_path("frp", second.id))
    assert store.roll_back("frp", accept_version) == first


def test_copying_bundled_versions_repairs_corrupt_copy(store):
    expected = store.load_version("frp")
    (store.get_version_path("frp", expected.id) / GRAPH).write_bytes(b"corrupt")
    store.copy_bundled_versions("frp")
    assert store.load_version("frp") == expected
    assert store.list_versions("frp") == Store(BUNDLED_STORE).list_versions("frp")


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot sync a directory")
def test_directory_is_synced_after_each_rename(store, monkeypatch):
    version, directory, states = build_variant("frp"), store.directory / "frp", []

    def record_state(descriptor):
        status = os.fstat(descriptor)
        if stat.S_ISDIR(status.st_mode) and os.path.samestat(status, directory.stat()):
            states.append(
                (
                    version.id in store.list_versions("frp"),
                    store.get_current_version("frp") == version.id,
                )
            )

    monkeypatch.setattr(os, "fsync", record_state)
    store.add_version(version)
    store.promote("frp", version.id)
    assert states == [(True, False), (True, True)]


def test_open_predictor_follows_promotion_and_rollback(store):
    first, second = store.get_current_version("frp"), build_variant("frp")
    store.add_version(second)
    assert open_predictor("frp", store.directory).model.version == first
    store.promote("frp", second.id)
    assert open_predictor("frp", store.directory).model.version == second.id
    store.roll_back("frp", accept_version)
    assert open_predictor("frp", store.directory).model.version == first


def test_version_whose_response_cannot_be_built_is_rejected(store):
    parameters = copy.deepcopy(store.load_version("frp").manifest.parameters)
    parameters["explicit"]["constants"].pop()
    store.add_version(version := build_variant("frp", parameters=parameters))
    with pytest.raises(StoreError, match="cannot be loaded"):
        open_predictor("frp", store.directory, version.id)


def test_open_predictor_raises_store_error_for_missing_parameters(store):
    store.add_version(version := build_variant("frp", parameters={}))
    with pytest.raises(StoreError, match="cannot be loaded"):
        open_predictor("frp", store.directory, version.id)
