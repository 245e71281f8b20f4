"""Tell whose bone is whose: the MNI, the signs of a second person, and sorting into individuals."""
