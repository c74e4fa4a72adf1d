"""Each suite prints tables, and can say beforehand which data it needs."""
