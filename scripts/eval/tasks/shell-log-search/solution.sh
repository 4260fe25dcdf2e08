grep status=500 access.log | cut -d' ' -f1 | sort | uniq -c | sort -n | awk 'END { print $2 }' > answer.txt
