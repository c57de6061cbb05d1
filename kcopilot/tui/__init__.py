"""The live screen.

live/      follows and steers a session from background threads, and hands over immutable snapshots
widgets/   a page of text, a table and a key bar, which draw only the rows in sight
panes/     one file for each pane: a snapshot goes in, text comes out
"""
