"""The readers for Polars."""
