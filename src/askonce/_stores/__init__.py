"""Where entries and shared state live."""
