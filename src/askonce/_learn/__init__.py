"""What traffic teaches: audits, each scope's recalibration, and changed answers."""
