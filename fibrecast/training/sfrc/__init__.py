"""Training of the steel-fibre model."""
