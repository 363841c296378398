"""The training report and the model card, rendered from the same tables and figures."""
