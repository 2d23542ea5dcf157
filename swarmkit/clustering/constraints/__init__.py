"""Limits on sizes, and links between rows: stating, refusing and counting them."""
