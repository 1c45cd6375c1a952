"""Step laws, as the methods see them."""
