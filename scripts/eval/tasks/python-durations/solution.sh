cat > durations.py <<'END'
import re

SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
DURATION = " *".join(rf"(?:(\d+){unit})?" for unit in SECONDS)


def parse_duration(text):
    match = re.fullmatch(DURATION, text)
    if not match or not any(match.groups()):
        raise ValueError(text)
    return sum(int(count) * size for count, size in zip(match.groups("0"), SECONDS.values()))
END
