"""Published methods for sex, reproduced so that they can be cited. Each module defines one `METHOD`."""
