"""Parts of screens. A widget draws what it is given and sends messages; it knows no screen."""
