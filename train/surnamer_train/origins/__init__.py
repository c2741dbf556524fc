"""Origin labels, worked out from a table of surnames by country. docs/levels.md has the method."""
