"""The terminal app. The app opens screens, screens use widgets, and `editing` decides what typed text means."""

import gc
import os

# Textual draws at its next frame, so at its usual 60 a second an entry would wait up to 17 ms to be seen.
os.environ.setdefault("TEXTUAL_FPS", "250")
# At its usual 700 objects, the cycle collector would run many times in each key, and now and then take 20 ms.
# `BackgroundAssessor` collects while the user is not typing.
gc.set_threshold(100_000)
