SELECT name, SUM(cents)
FROM customers
LEFT JOIN orders ON orders.customer_id = customers.id
LEFT JOIN addresses ON addresses.customer_id = customers.id
WHERE status = 'paid'
GROUP BY customers.id
ORDER BY name;
