"""What an agent did, as events that are the same whichever agent and format."""
