"""One module for each command. An operation without a module gets the generic command.

Each module has `add_parser(subparsers)`, which sets `run`: a function from the parsed arguments to
an exit status, or None for 0. Slow imports stay inside `run`, so that `--help` returns quickly.
"""
