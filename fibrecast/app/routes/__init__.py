"""The HTTP routes. The `router` of each module here is included automatically."""
