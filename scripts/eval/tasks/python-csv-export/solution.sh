sed -i.bak 's/utf-8/utf-8-sig/; s/^import sys/import csv, sys/; s/\[line.*/filter(None, csv.reader(file))/' totals.py
