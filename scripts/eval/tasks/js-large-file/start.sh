awk 'BEGIN {
  print "export const rates = ["
  for (zone = 1; zone <= 2500; zone++) printf "  {\n    zone: %d,\n    base: 40,\n    surcharge: 5,\n  },\n", zone
  print "];"
}' > rates.mjs
