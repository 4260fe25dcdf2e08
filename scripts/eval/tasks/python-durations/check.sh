python3 - <<'END'
from durations import parse_duration

for text, seconds in {"1h30m": 5400, "2d 5s": 172805, "0s": 0, "90m": 5400}.items():
    assert parse_duration(text) == seconds, text

for text in ["", " ", "5", "h", "1m1h", "1h1h", "1.5h", "-1s", "1h x"]:
    try:
        parse_duration(text)
    except ValueError:
        continue
    raise AssertionError(f"{text!r} was accepted")
END
