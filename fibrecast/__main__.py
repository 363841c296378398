"""`python -m fibrecast` is the `fibrecast` command."""

import sys

from fibrecast.cli import main

if __name__ == "__main__":
    sys.exit(main())
