awk '{ print } /def reserve/ {
  print "\t\tif any(count > self.counts.get(item, 0) for item, count in order.items()):"
  print "\t\t\traise ValueError(order)"
}' stock.py > next
mv next stock.py
