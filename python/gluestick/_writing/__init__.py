"""Exports and Singer messages, with the schemas, models and plugins that go into them."""
