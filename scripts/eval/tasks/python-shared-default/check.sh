python3 - <<'END'
from shop import cart_for

for is_new, items in [(False, []), (True, ["sticker"])]:
    first = cart_for(is_new)
    first.add("book")
    assert first.items == items + ["book"]
    assert cart_for(is_new).items == items
END
