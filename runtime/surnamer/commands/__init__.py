"""The commands that need no torch: each parses options, calls one function and prints."""
