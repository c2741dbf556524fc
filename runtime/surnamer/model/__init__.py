"""A bundle, and running its graphs."""
