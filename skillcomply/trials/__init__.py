"""One agent run: one scenario, one side, one fresh sandbox."""
