"""The terminal app. The app opens screens, screens use widgets, and `editing` decides what typed text means."""

import os

# Textual draws at its next frame, so at its usual 60 a second an entry would wait up to 17 ms to be seen.
os.environ.setdefault("TEXTUAL_FPS", "250")
