"""Offline training: reading tables, cross-validation, fitting, export and promotion."""
