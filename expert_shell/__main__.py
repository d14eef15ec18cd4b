import sys

from expert_shell.cli import main

sys.exit(main())
