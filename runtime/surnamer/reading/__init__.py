"""What a value holds: how many people, and which of its words are the surname."""
