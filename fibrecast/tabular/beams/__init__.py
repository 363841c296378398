"""A laboratory's files of beams: tables of results, and what they share with records and logs."""
