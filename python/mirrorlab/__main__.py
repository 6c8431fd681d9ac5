import sys

from _mirrorlab import main

sys.exit(main())
