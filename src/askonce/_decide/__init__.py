"""The pure decision: neighbours and settings in, a named outcome out."""
