python3 - <<'END'
from stock import Stock

assert not any(line.startswith(" ") for line in open("stock.py")), "the file lost its tabs"

stock = Stock({"nut": 5, "bolt": 1})
for order in [{"nut": 2, "bolt": 2}, {"nut": 1, "nail": 1}]:
    try:
        stock.reserve(order)
        raise AssertionError(f"{order} was reserved")
    except ValueError:
        assert stock.counts == {"nut": 5, "bolt": 1}

stock.reserve({"nut": 5})
stock.release({"bolt": 3})
assert stock.counts == {"nut": 0, "bolt": 4}
END
