"""The benchmark: a catalogue of process tasks, and the chain of skills that create skills."""
