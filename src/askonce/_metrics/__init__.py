"""What the engine records, and the figures made from it: counters, history, savings and their exports."""
