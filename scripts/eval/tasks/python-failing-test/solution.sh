sed -i.bak '/ranges.sort/d; s/in ranges:/in sorted(ranges):/; s/start </start <=/; s/\[0\], end)/[0], max(end, merged[-1][1]))/' ranges.py
