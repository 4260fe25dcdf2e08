import sys
from collections import Counter

with open(sys.argv[1], encoding="utf-8") as file:
    header, *rows = [line.rstrip("\n").split(",") for line in file]

totals = Counter()
for row in rows:
    totals[row[header.index("customer")]] += int(row[header.index("amount")])

for customer in sorted(totals):
    print(f"{customer}: {totals[customer]}")
