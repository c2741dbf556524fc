"""From what users hold to character ids."""
