"""Reads all of its CSV into pandas, filters it, and sums by key."""
import sys

import pandas

rows = pandas.read_csv(sys.stdin, names="id1 id2 id3 id4 id5 id6 v1 v2 v3".split())
rows[rows.v3 > 50].groupby("id1").v2.sum().to_csv(sys.stdout, sep="\t", header=False)
