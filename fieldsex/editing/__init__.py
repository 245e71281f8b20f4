"""Recording without a screen: what typed text means, and the edits that turn one Burial into the next."""
