sed -i.bak '/zone: 1873,/,/}/s/surcharge: 5/surcharge: 12/' rates.mjs
