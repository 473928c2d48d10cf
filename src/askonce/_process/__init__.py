"""The one owner of this process's threads, and of what happens when it forks or exits."""
