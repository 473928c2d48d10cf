"""What varies between the requests of a real application: greetings, passages, variables and earlier turns. Pure."""
