import os
import sys

# The cache's workloads count these lines, to see which mappers started.
print("mapping", os.environ.get("LINEMILL_INPUT", "-"), file=sys.stderr)

for line in sys.stdin:
    for word in line.split():
        print(f"{word}\t1")
