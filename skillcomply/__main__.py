import sys

from skillcomply.cli import main

sys.exit(main())
