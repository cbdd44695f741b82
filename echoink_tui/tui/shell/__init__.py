"""The frame around every screen: tabs, side pane, key bar, palette, help and dialogs."""
