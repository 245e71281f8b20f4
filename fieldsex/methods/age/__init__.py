"""Published methods for age at death. Each module defines one `METHOD`."""
