printf '\357\273\277customer,amount\r\n"Oak, Ash & Co",10\r\nBirch,5\r\n\r\n"Oak, Ash & Co",7\r\n' > orders.csv
