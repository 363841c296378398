"""Production control from a plant's log of dated beams."""
