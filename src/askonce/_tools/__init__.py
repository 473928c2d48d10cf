"""The work behind the commands, free of the terminal."""
