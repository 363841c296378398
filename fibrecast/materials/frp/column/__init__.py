"""Sizing or checking an FRP wrap on a reinforced column, by a design code."""
