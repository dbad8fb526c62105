"""From users' data to baskets: readers yield a `Table` of columns or ragged `Rows`, and layouts join the two."""
