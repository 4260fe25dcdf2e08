printf '\357\273\277customer,amount\r\n"Elm, ""Jr""",3\r\n\r\nFir,4\r\nFir,1\r\n' > other.csv
test "$(python3 totals.py other.csv)" = "$(printf 'Elm, "Jr": 3\nFir: 5')"
test "$(python3 totals.py orders.csv)" = "$(printf 'Birch: 5\nOak, Ash & Co: 17')"
test "$(wc -c < orders.csv)" -eq 70
