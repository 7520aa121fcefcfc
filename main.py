"""Open the GridLens window: python main.py [FILE]."""

import sys

from gridlens.desktop.app import main

if __name__ == "__main__":
    sys.exit(main())
