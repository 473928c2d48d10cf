"""Whether two questions ask the same thing: the exact layer, the guard and the cold-start prior."""
