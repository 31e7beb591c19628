"""What is made of the tables: findings, charts, table files and the HTML page."""
