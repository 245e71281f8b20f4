"""Published methods for stature. Each module defines one `METHOD`."""
