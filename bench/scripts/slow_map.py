"""Waits 1.5 ms for each line, as a call to a service would."""
import sys
import time

for line in sys.stdin:
    time.sleep(0.0015)
    sys.stdout.write(line.upper())
