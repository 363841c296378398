"""Schedules of reinforced columns."""
