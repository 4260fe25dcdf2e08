sed -i.bak 's/SUM(cents)/COALESCE(&, 0)/; /addresses/d; s/^WHERE/AND/' report.sql
