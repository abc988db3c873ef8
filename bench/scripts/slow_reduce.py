"""Works for half a second, as loading a model would, and then is reduce.py."""
import time

while time.process_time() < 0.5:
    pass

import reduce
