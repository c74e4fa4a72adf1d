"""Import paths that scripts use."""
