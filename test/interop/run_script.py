"""Runs a script, and exits without shutting the interpreter down.

pyarrow's threads can still be releasing Python objects then, which now and again aborts a script that has succeeded.
Arguments: SCRIPT, then its own.
"""

import os
import runpy
import sys

del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
sys.stdout.flush()
os._exit(0)
