"""The live screen.

live/      follows and steers a session from background threads, and hands over immutable snapshots
widgets/   a page of text, a table and a key bar, which draw only the rows in sight
panes/     one file for each pane: a snapshot goes in, text comes out
"""

import os

# Read as Textual is imported. It draws only what has changed, but at its 60 a second, a key whose answer
# comes from another thread waits for two ticks.
os.environ.setdefault("TEXTUAL_FPS", "240")
