"""A plant's log of dated beams, as a table or a JSON document."""
