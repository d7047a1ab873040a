import sys

from xxcrawl.desk.cli import main

sys.exit(main())
