"""The embedded store: one SQLite file, and vector indexes that can be rebuilt from it."""
