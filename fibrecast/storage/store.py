"""Where versions are kept, and which is current. Every change is one atomic rename."""

import errno
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from fibrecast.core.errors import StoreError, UnknownVersionError
from fibrecast.storage.manifest import VERSION_PATTERN, Version, read_version

BUNDLED_STORE = Path(__file__).resolve().parents[1] / "models_store"

# One version a line, in the order of promotion: the last is current.
POINTER = "current.txt"
# What decides the default store's location: our own variable, then those that platformdirs reads.
LOCATION_VARIABLES = (
    ("FIBRECAST_STORE", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
    if os.name == "nt"
    else ("FIBRECAST_STORE", "XDG_DATA_HOME", "HOME")
)


class Store:
    """A named directory used alone, or else the user's data directory over the bundled store."""

    def __init__(self, directory: str | Path | None = None) -> None:
        named = directory or os.environ.get("FIBRECAST_STORE")
        self.directory = Path(named or platformdirs.user_data_path("fibrecast", False) / "models")
        self._roots = (self.directory,) if named else (self.directory, BUNDLED_STORE)

    def list_versions(self, name: str) -> list[str]:
        """Return a material's versions, oldest first, valid or not."""
        names = {path.name for root in self._roots for path in (root / name).glob("*")}
        return sorted(version for version in names if re.fullmatch(VERSION_PATTERN, version))

    def read_history(self, name: str) -> list[str]:
        """Return the versions that a rollback steps through, ending with the current one."""
        for root in self._roots:
            try:
                return (root / name / POINTER).read_text("utf-8-sig", "replace").split()
            except FileNotFoundError:
                continue
            except OSError as error:
                raise StoreError(f"{name}/{POINTER} cannot be read: {error.strerror}") from None
        return []

    def get_pointer_state(self, name: str) -> tuple[int, ...] | None:
        """Return a value that changes whenever the current version may have, without a read."""
        path = f"{self.directory}/{name}/{POINTER}"
        if not os.access(path, os.F_OK):  # Raising an exception would take three times as long.
            return None
        status = os.stat(path)  # noqa: PTH116
        return status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size

    def get_current_version(self, name: str) -> str:
        """Return the version to serve."""
        if history := self.read_history(name):
            return history[-1]
        raise StoreError(
            f"the store has no current {name} version; train one, or copy the bundled ones in "
            "with `fibrecast models init`"
        )

    def get_version_path(self, name: str, version: str) -> Path:
        """Return a version's directory."""
        if re.fullmatch(VERSION_PATTERN, version):
            for root in self._roots:
                if (root / name / version).is_dir():
                    return root / name / version
        raise UnknownVersionError(f"the store has no {name} version {version[:60]!r}")

    def load_version(self, name: str, version: str | None = None) -> Version:
        """Read and verify a version, by default the current one."""
        return read_version(
            self.get_version_path(
                name, self.get_current_version(name) if version is None else version
            )
        )

    def verify_writable(self, name: str) -> None:
        """Fail now, rather than after a long training run."""
        with self._lock_for_writing(name):
            pass

    def add_version(self, version: Version) -> None:
        """Store a version, atomically, without making it current."""
        with self._lock_for_writing(version.manifest.name) as staging:
            self._write_version(version, staging)

    def promote(self, name: str, version: str) -> None:
        """Make a valid version current."""
        with self._lock_for_writing(name) as staging:
            history = self.read_history(name)
            # An upgrade may remove a bundled version, so copy the one that a rollback needs.
            for previous in history[-1:]:
                if BUNDLED_STORE in self._roots and (BUNDLED_STORE / name / previous).is_dir():
                    self._write_version(read_version(BUNDLED_STORE / name / previous), staging)
            self._write_version(self.load_version(name, version), staging)
            if history[-1:] != [version]:
                self._write_pointer(name, [*history, version], staging)

    def roll_back(self, name: str, verify: Callable[[Version], object]) -> str:
        """Restore the previous current version that still exists, unless `verify` raises."""
        with self._lock_for_writing(name) as staging:
            existing, history = self.list_versions(name), self.read_history(name)
            earlier = [version for version in history[:-1] if version in existing]
            while earlier and earlier[-1] == history[-1]:
                earlier.pop()
            if not earlier:
                raise StoreError(f"{name} has no earlier version to roll back to")
            verify(self.load_version(name, earlier[-1]))
            self._write_pointer(name, earlier, staging)
        return earlier[-1]

    def copy_bundled_versions(self, name: str) -> None:
        """Copy in each bundled version, replacing corrupt copies. Set the current one if unset."""
        bundled = Store(BUNDLED_STORE)
        with self._lock_for_writing(name) as staging:
            for version in bundled.list_versions(name):
                self._write_version(bundled.load_version(name, version), staging)
            if not self.read_history(name):
                self._write_pointer(name, [bundled.get_current_version(name)], staging)

    @contextmanager
    def _lock_for_writing(self, name: str) -> Iterator[Path]:
        """Hold the material's lock, and yield an empty staging directory."""
        from filelock import FileLock  # Slow to import, and readers never need it.

        if self.directory.resolve() == BUNDLED_STORE:
            raise StoreError("the bundled store is read-only")
        staging = self.directory / name / ".staging"
        try:
            missing = [path for path in staging.parents if not path.exists()]
            staging.parent.mkdir(parents=True, exist_ok=True)
            for directory in missing:
                _sync_directory(directory.parent)
            with FileLock(staging.parent / ".lock"):
                shutil.rmtree(staging, ignore_errors=True)  # Left by a killed writer.
                staging.mkdir()
                try:
                    yield staging
                finally:
                    shutil.rmtree(staging, ignore_errors=True)
        except OSError as error:
            raise StoreError(f"cannot write to {self.directory}: {error.strerror}") from None

    def _write_version(self, version: Version, staging: Path) -> None:
        target = self.directory / version.manifest.name / version.id
        with suppress(StoreError):
            read_version(target)
            return
        (temporary := staging / version.id).mkdir()
        for name, data in version.files.items():
            _write_durably(temporary / name, data)
        _sync_directory(temporary)
        if target.exists():
            target.rename(staging / f"{version.id}.corrupt")
        temporary.rename(target)
        _sync_directory(target.parent)

    def _write_pointer(self, name: str, history: list[str], staging: Path) -> None:
        _write_durably(staging / POINTER, "".join(f"{line}\n" for line in history).encode())
        (staging / POINTER).replace(self.directory / name / POINTER)
        _sync_directory(self.directory / name)


def _write_durably(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _sync_directory(directory: Path) -> None:
    """Make the entries of `directory` survive a power loss. Windows cannot open a directory."""
    if os.name == "nt":
        return
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # Some network file systems do not support it.
            raise
    finally:
        os.close(descriptor)
