"""What leaves the product: tables, the term sheet and reward packages. Values in, bytes out."""
