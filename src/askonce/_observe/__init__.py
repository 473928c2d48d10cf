"""What operators see: counters, history, metrics, the dashboard and diagnosis."""
