"""From users' data to baskets. Readers yield ragged `Rows`, or a `Table` that a layout turns into them."""
