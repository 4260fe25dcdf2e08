cmp test_ranges.py "$TASK/start/test_ranges.py"
python3 -m unittest
python3 -c 'from ranges import merge
assert merge([(8, 9), (0, 5), (1, 2), (4, 6)]) == [(0, 6), (8, 9)] and merge([]) == []'
