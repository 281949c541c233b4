"""What only the book computes: the steps of its experiments."""
