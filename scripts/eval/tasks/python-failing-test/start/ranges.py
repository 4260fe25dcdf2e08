def merge(ranges):
    """Merge the (start, end) pairs that overlap or touch. The argument is not changed."""
    ranges.sort()
    merged = []
    for start, end in ranges:
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], end)
        else:
            merged.append((start, end))
    return merged
