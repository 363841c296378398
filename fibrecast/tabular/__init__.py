"""Tables as users keep them: CSV files, workbooks and data frames."""
