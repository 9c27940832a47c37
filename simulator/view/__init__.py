"""The Pygame view. It is handed plain data to draw."""

import os

# Pygame greets on standard output when imported, which would corrupt --json.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
