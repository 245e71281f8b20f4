"""What is recorded: the frozen values, their fields and the scales of those fields."""
