"""Open the GridLens window: python main.py [FILE]. A fresh clone sets itself up first."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

if __name__ == "__main__":
    if find_spec("gridlens") is None:
        bootstrap = Path(__file__).parent / "packaging" / "bootstrap.py"
        sys.exit(subprocess.call([sys.executable, str(bootstrap), "app", *sys.argv[1:]]))

    from gridlens.desktop.app import main

    sys.exit(main())
