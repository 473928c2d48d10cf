"""The judge, and the rule that it teaches."""
