"""Whose bone is it: MNI, the flags that point to a second person, and sorting into individuals."""
