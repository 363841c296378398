"""A testing machine's raw load–displacement records."""
