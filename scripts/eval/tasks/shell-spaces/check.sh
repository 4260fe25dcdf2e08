mkdir "check from" "check empty"
touch "check from/a b.txt" "check from/c.txt" "check from/d.log"
test "$(sh backup.sh "check from" "check to")" -eq 2
test "$(ls "check to")" = "$(printf 'a b.txt\nc.txt')"
test "$(sh backup.sh "check empty" "check to" 2>&1)" -eq 0
