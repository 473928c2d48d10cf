"""Step 2: what must be neither served nor stored."""
