"""One package for each material, and the registry that lists them."""
