"""The terminal app. It draws, and passes keys on: `recording` decides what they mean."""
