"""Where things go on the screen: the panes, and the lines above and below them."""
