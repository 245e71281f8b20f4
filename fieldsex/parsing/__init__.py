"""What typed text means. The app and the table reader share these parsers."""
