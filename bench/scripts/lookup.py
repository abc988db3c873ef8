"""Loads each user's city from the file named, and gives each purchase its city."""
import sys

with open(sys.argv[1]) as users:
    city_of = dict(line.rstrip("\n").split("\t") for line in users)

for line in sys.stdin:
    user, _, amount = line.split("\t")
    sys.stdout.write(f"{city_of[user]}\t{amount}")
