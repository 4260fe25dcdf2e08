test "$(cat answer.txt)" = client-23
