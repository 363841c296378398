"""Stores and versions for tests, derived from the bundled ones without training."""

from datetime import timedelta

from fibrecast.storage.manifest import MANIFEST, finalise_version
from fibrecast.storage.store import BUNDLED_STORE, Store


def create_store(directory, names=("sfrc", "frp")):
    """Return a store with the bundled current versions."""
    store = Store(directory)
    for name in names:
        store.add_version(version := Store(BUNDLED_STORE).load_version(name))
        store.promote(name, version.id)
    return store


def build_variant(name, number=1, files=None, **changes):
    """Return a valid, later version, whose intervals are wider the higher its number.

    `files` replaces files, or drops those that are None.
    """
    bundled = Store(BUNDLED_STORE).load_version(name)
    manifest = bundled.manifest
    variance_components = {
        key: each.model_copy(update={"between_sd": each.between_sd * (1 + 0.1 * number)})
        for key, each in manifest.variance_components.items()
    }
    changes = {
        "created": manifest.created + timedelta(days=number),
        "variance_components": variance_components,
    } | changes
    files = {**bundled.files, MANIFEST: None, **(files or {})}
    return finalise_version(
        manifest.model_copy(update=changes), {n: d for n, d in files.items() if d}
    )


def append_to_pointer(store, name, version):
    """Make a version current without the store's verification, as a text editor would."""
    with (store.directory / name / "current.txt").open("a") as pointer:
        pointer.write(f"{version}\n")
