"""What the app's keys and typed text do to a season, with no screen: the entry line, forms and edits."""
