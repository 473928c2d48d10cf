"""Reads the files that users bring: logs, labelled pairs and FAQs."""
