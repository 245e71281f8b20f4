"""The terminal app. It draws, and passes keys on: `recording` decides what they mean."""

import os

# Textual draws at its next frame, so at its usual 60 a second an entry would wait up to 17 ms to be seen.
os.environ.setdefault("TEXTUAL_FPS", "250")
