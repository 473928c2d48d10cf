"""The dashboard, and the page layout that the reports of `replay` and `calibrate` share. It sits above the engine."""
