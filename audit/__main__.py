import sys

from audit.cli import start

sys.exit(start())
