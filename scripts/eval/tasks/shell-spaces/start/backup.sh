mkdir -p $2
count=0
for file in $(ls $1/*.txt); do
  cp $file $2
  count=$((count + 1))
done
echo $count
