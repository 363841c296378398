"""What every material shares: errors, validation, diagnostics and the predictor's contract."""
