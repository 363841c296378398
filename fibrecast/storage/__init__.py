"""Model versions on disk: the manifest, the store and the loader."""
