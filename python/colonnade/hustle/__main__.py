import sys

from colonnade.hustle.prompt import main

sys.exit(main())
