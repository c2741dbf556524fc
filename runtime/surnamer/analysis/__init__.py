"""Jobs over whole lists: scoring a file, its make-up, and evaluation."""
