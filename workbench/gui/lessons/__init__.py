"""Small examples to step through."""
