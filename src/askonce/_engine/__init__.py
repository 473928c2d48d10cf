"""The driver that takes a request along its path."""
