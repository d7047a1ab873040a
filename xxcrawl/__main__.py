import sys

from xxcrawl.cli import main

sys.exit(main())
